import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, mkdirSync, openSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { HoplabError, InputError, messageOf } from '../lib/base/errors';
import { packagePath } from '../lib/base/package-files';
import { checkOperatorAddress } from './addresses';
import { removeCgroup, sandboxCgroup } from './cgroups';
import { registryPackage } from './company/registry-package';
import { runningSandbox, waitForServices } from './control';
import { innerCommand } from './inner-commands';
import { killRecordedProcess, recordedProcess, recordProcess } from './process-record';
import { requireCapableMachine } from './requirements';
import { lastLines, START_MS, waitFor, withLock } from './run';
import { artifactDir } from './setup/cache';
import { containerRuntime } from './setup/container-runtime';
import { guestRoot } from './setup/guest-root';
import { SYSTEM_PATH } from './setup/host';
import { jobImage } from './setup/job-image';
import { octopusRepository } from './setup/octopus-repository';
import { puppetRoot } from './setup/puppet-root';
import { puppetState } from './setup/puppet-state';
import { repository } from './setup/repository';
import { setup } from './setup/setup';
import { tools } from './setup/tools';
import { type DaemonSettings, logPath, stateDir, statePath } from './state';

/** One `up` or `down` at a time. Refuses a folder that is not a sandbox's, since both remove it. */
async function exclusively<T>(work: () => Promise<T>): Promise<T> {
  const dir = stateDir();
  if (existsSync(dir) && readdirSync(dir).length > 0 && !existsSync(logPath('daemon'))) {
    throw new InputError(
      `${dir} holds files that are not a sandbox's. Set HOPLAB_SANDBOX_DIR to a new folder.`,
    );
  }
  mkdirSync(dirname(dir), { recursive: true });
  return withLock(dirname(dir), work);
}

async function launch(settings: DaemonSettings): Promise<void> {
  mkdirSync(statePath('logs'), { recursive: true, mode: 0o700 });
  const log = openSync(logPath('daemon'), 'a');
  const init = ['sh', packagePath('sandbox/daemon/init.sh'), sandboxCgroup()];
  const launcher = spawn(
    'unshare',
    ['--pid', '--mount', '--net', '--kill-child', ...init, ...innerCommand('daemon', settings)],
    {
      cwd: stateDir(),
      // None of the user's variables: no profile, no proxy.
      env: { PATH: SYSTEM_PATH, LANG: 'C.UTF-8', HOME: '/run', HOPLAB_SANDBOX_DIR: stateDir() },
      detached: true,
      stdio: ['ignore', log, log],
    },
  );
  closeSync(log);
  await once(launcher, 'spawn');
  launcher.unref();
  if (launcher.pid !== undefined) recordProcess(statePath('launcher.stat'), launcher.pid);
  await waitFor('its services', START_MS, () => {
    if (recordedProcess(statePath('launcher.stat'))) return existsSync(statePath('control.sock'));
    throw new HoplabError(lastLines(readFileSync(logPath('daemon'), 'utf8'), 25));
  });
}

async function removeEverything(): Promise<void> {
  // Ending the first process ends the namespaces. The launcher then leaves by itself.
  killRecordedProcess(statePath(runningSandbox() ? 'init.stat' : 'launcher.stat'));
  await waitFor('the sandbox to end', 60_000, () => !recordedProcess(statePath('launcher.stat')));
  await removeCgroup(sandboxCgroup());
  rmSync(stateDir(), { recursive: true, force: true });
}

export interface UpOptions {
  readonly operator: string;
  readonly puppet: boolean;
  readonly pods: boolean;
}

export async function up({ operator, puppet, pods }: UpOptions): Promise<void> {
  checkOperatorAddress(operator);
  await setup({ puppet, pods });
  await exclusively(async () => {
    if (runningSandbox()) throw new HoplabError('A sandbox is already up. `hoplab sandbox down` ends it.');
    await removeEverything();
    console.error('Starting the AWS API, the cluster and the network');
    try {
      await launch({
        operator,
        tools: artifactDir(tools),
        guestRoot: artifactDir(guestRoot),
        repository: artifactDir(repository),
        octopusRepository: artifactDir(octopusRepository),
        registry: artifactDir(registryPackage),
        puppet: puppet ? { root: artifactDir(puppetRoot), state: artifactDir(puppetState) } : undefined,
        node: pods ? { runtime: artifactDir(containerRuntime), jobImage: artifactDir(jobImage) } : undefined,
      });
      if (puppet)
        console.error('Waiting for Puppet Server and PuppetDB, which takes minutes on a busy machine');
      await waitForServices();
    } catch (error) {
      await removeEverything();
      throw new HoplabError(`The sandbox did not start.\n${messageOf(error)}`);
    }
  });
}

export async function down(): Promise<void> {
  if (!existsSync(stateDir()) && !existsSync(sandboxCgroup())) return;
  requireCapableMachine();
  await exclusively(removeEverything);
}
