import { resolve } from 'node:path';
import type { Command } from 'commander';
import { PACKAGE_ROOT } from '../base/package-files';
import { quote } from '../clients/ssh/shell';
import { planProject } from '../operations/init/project';
import { writeFiles } from '../operations/init/write';

const NEXT = [
  'npm install',
  'npx hoplab check dev       # environments/dev.yaml: errors, or the lab and its cost',
  'npx hoplab deploy dev      # needs Terraform and AWS credentials',
  'npx hoplab destroy dev',
];

export function addCommand(program: Command): void {
  program
    .command('init')
    .description('make a project of your own that depends on hoplab; overwrites nothing')
    .argument('[dir]', 'its folder, which may already have a package.json', '.')
    .option(
      '--package <spec>',
      "the hoplab to depend on: a tarball, folder, git URL or version (default: this one's source)",
    )
    .action((dir: string, options: { package?: string }) => {
      const folder = resolve(dir);
      const { spec, files } = planProject(folder, PACKAGE_ROOT, options.package);
      for (const line of writeFiles(folder, files)) console.error(line);
      const source = /^[^:/]*$/.test(spec)
        ? `version ${spec} in your npm registry`
        : spec.replace(/\/\/[^/]*@/, '//');
      const steps = [...(folder === process.cwd() ? [] : [`cd ${quote(folder)}`]), ...NEXT];
      console.log(`The project takes hoplab from ${source}. Next:\n  ${steps.join('\n  ')}`);
    });
}
