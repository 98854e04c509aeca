import { basename } from 'node:path';
import type { Launch } from './launch';
import type { JobOptions } from './options';

/** What AWX gives ansible-runner, in part as arguments and in part as files. */
export interface RunnerInput {
  readonly params: object;
  readonly cmdline: readonly string[];
  readonly inventory: object;
}

const ENV = {
  ANSIBLE_FORCE_COLOR: 'True',
  ANSIBLE_HOST_KEY_CHECKING: 'False',
  ANSIBLE_INVENTORY_UNPARSED_FAILED: 'True',
  ANSIBLE_PARAMIKO_RECORD_HOST_KEYS: 'False',
};

// AWX gives only playbooks a folder for ssh's control sockets.
const PLAYBOOK_ENV = { ANSIBLE_RETRY_FILES_ENABLED: 'False', ANSIBLE_SSH_CONTROL_PATH_DIR: '/runner/cp' };
const AD_HOC_ENV = { ANSIBLE_LOAD_CALLBACK_PLUGINS: '1', ANSIBLE_SFTP_BATCH_MODE: 'False' };

const PASSWORD_PROMPTS = ['SSH password:\\s*?$', 'Password:\\s*?$'];

export function runnerInput({ jobId, machine, inventory }: Launch, options: JobOptions): RunnerInput {
  const { playbook, module, args = '', limit, forks } = options;
  const { username, password, ssh_key_data: key } = machine;
  const id = String(jobId);
  const work = playbook
    ? { playbook: basename(playbook), envvars: { ...ENV, ...PLAYBOOK_ENV, JOB_ID: id } }
    : { module, module_args: args, envvars: { ...ENV, ...AD_HOC_ENV, AD_HOC_COMMAND_ID: id } };
  const hosts = playbook ? (limit ? ['-l', limit] : []) : [limit || 'all'];
  return {
    params: {
      ...work,
      ident: id,
      // ssh-add refuses an OpenSSH key without its last line end, so AWX adds that.
      ssh_key: key ? `${key.trimEnd()}\n` : undefined,
      passwords: Object.fromEntries(PASSWORD_PROMPTS.map((prompt) => [prompt, password ?? ''])),
      suppress_env_files: true,
      fact_cache_type: '',
    },
    cmdline: [
      ...['-u', username || 'root'],
      ...(password ? ['--ask-pass'] : []),
      ...(forks ? [`--forks=${forks}`] : []),
      ...hosts,
    ],
    inventory,
  };
}
