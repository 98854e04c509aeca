/** A backend of the user's own. Terraform is asked, since only it knows every kind, and how to sign in. */
import { execFile } from 'node:child_process';
import { promisify, stripVTControlCharacters } from 'node:util';
import { omitBy } from 'es-toolkit';
import { HoplabError, messageOf } from '../../base/errors';
import { terraformProgram } from '../../clients/terraform/program';
import type { BackendState } from '../../model/stored/state-place';

const TIMEOUT_MS = 120_000;
const LOCK_INFO = /^\s*ID: +(\S+)$[^]*?^\s*Who: +(.*)$[^]*?^\s*Created: +([^.\n]*)/m;

/** Empty if the stack has never been deployed. */
export const pullState = (state: BackendState): Promise<string> => terraform(state, 'state', 'pull');

/** Terraform has no command that shows a lock. This one tries to take it, and then finds nothing to change. */
export async function backendLock(state: BackendState): Promise<{ id: string; holder: string } | undefined> {
  try {
    await terraform(state, 'untaint', '-no-color', '-allow-missing', 'terraform_data.hoplab_lock_probe');
    return undefined;
  } catch (error) {
    const [, id, who, since] = LOCK_INFO.exec((error as Error).message) ?? [];
    if (id === undefined) throw error;
    return { id, holder: `${who}, since ${since}` };
  }
}

export const unlockBackend = (state: BackendState, id: string): Promise<string> =>
  terraform(state, 'force-unlock', '-force', id);

async function terraform({ stack, folder }: BackendState, ...args: string[]): Promise<string> {
  // These hold flags for the deploy that may have started this process.
  const env = omitBy(process.env, (_, name) => String(name).startsWith('TF_CLI_ARGS'));
  try {
    const options = { cwd: folder, env, timeout: TIMEOUT_MS, maxBuffer: Infinity };
    return (await promisify(execFile)(terraformProgram(), args, options)).stdout;
  } catch (error) {
    throw new HoplabError(
      `Cannot use the backend of ${stack}. If it is not set up in this checkout, run: npx cdktf diff ${stack}\n` +
        stripVTControlCharacters(messageOf(error)).trim(),
    );
  }
}
