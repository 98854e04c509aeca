import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { HoplabError } from '../lib/base/errors';
import { artifactDir, isBuilt } from './setup/cache';
import { jobImageShim } from './setup/job-image';
import { offlineTerraform, tools } from './setup/tools';

function toolDirs(): string[] {
  if (!isBuilt(tools) || !isBuilt(offlineTerraform)) {
    throw new HoplabError("The sandbox's tools are not installed. Run `hoplab sandbox setup`.");
  }
  const prefix = artifactDir(tools);
  return [
    join(artifactDir(offlineTerraform), 'bin'),
    join(prefix, 'bin'),
    join(prefix, 'sbin'),
    artifactDir(jobImageShim),
  ];
}

/** Variables to lay over `process.env` so that the installed tools run offline. No sandbox need be up. */
export function toolchainEnv(): Record<string, string> {
  return {
    PATH: [...toolDirs(), process.env.PATH].filter(Boolean).join(delimiter),
    HOPLAB_TOOLS: artifactDir(tools),
    TF_CLI_CONFIG_FILE: join(artifactDir(offlineTerraform), 'terraformrc'),
    // Keeps the mirror's scripts out of the user's own cache of providers.
    TF_PLUGIN_CACHE_DIR: '',
    // cdktf would fill that in, and runs side by side would unlink each other's providers.
    CDKTF_DISABLE_PLUGIN_CACHE_ENV: 'true',
    CHECKPOINT_DISABLE: '1',
    AWS_EC2_METADATA_DISABLED: 'true',
    npm_config_update_notifier: 'false',
  };
}

/** The absolute path of an installed program. Terraform also needs `toolchainEnv()`. */
export function toolPath(name: string): string {
  const path = toolDirs()
    .map((dir) => join(dir, name))
    .find((candidate) => existsSync(candidate));
  if (path === undefined)
    throw new HoplabError(`The sandbox's tools include no "${name}". Run \`hoplab sandbox setup\`.`);
  return path;
}
