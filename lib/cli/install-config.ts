import { resolve } from 'node:path';
import type { Command } from 'commander';
import { writePrivateFile } from '../base/private-files';
import { openLab } from '../lab/state/lab';
import { installConfig } from '../operations/openshift/install-config';
import { clusterFile } from '../operations/openshift/settings';
import { writeOutput } from '../operations/openshift/write-output';

export function addCommand(program: Command): void {
  program
    .command('install-config')
    .description("write the install-config.yaml of a lab's OpenShift cluster, and print its path")
    .argument('<env>', 'the lab')
    .option('--output <file>', 'where to write it; by default under .hoplab/openshift/')
    .action(async (name: string, { output }: { output?: string }) => {
      const lab = await openLab(name);
      const { text, warnings } = installConfig(lab);
      const file = output === undefined ? clusterFile(lab, 'install-config.yaml') : resolve(output);
      (output === undefined ? writePrivateFile : writeOutput)(file, text);
      for (const warning of warnings) console.error(`Warning: ${warning}`);
      console.log(file);
    });
}
