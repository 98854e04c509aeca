import { setTimeout as sleep } from 'node:timers/promises';
import { HoplabError } from '../../base/errors';
import type { Log } from '../../base/log';
import { packageText } from '../../base/package-files';
import type { Chain } from '../../clients/ssh/chain';
import type { SshConnection } from '../../clients/ssh/connection';
import { SshError } from '../../clients/ssh/errors';
import { call, runScript } from '../../hosts/shell/script';
import { explainFailure } from '../../lab/access/remedies';
import { withOperatorChain } from '../../lab/access/routes';
import { INSTALLER } from '../../model/plan/names';
import type { DeployedLab } from '../../model/stored/manifest';
import { openshiftOf } from './settings';

const RECONNECT_MS = 10 * 60_000;
const PAUSE_MS = 2000;

/** The host `installer`, over a connection that is made again whenever it is lost. */
export class InstallerHost {
  private wasReached = false;

  constructor(
    readonly lab: DeployedLab,
    private readonly chain: Chain,
    readonly log: Log,
  ) {}

  /** Calls a function of host.sh. `task` ends the sentence "could not ...". */
  call(task: string, name: string, ...words: readonly string[]): Promise<string> {
    const functions = packageText('lib/operations/openshift/host.sh');
    return this.retrying((connection) => runScript(connection, task, [functions, call(name, ...words)]));
  }

  /** `work` must be safe to repeat. */
  async retrying<T>(work: (connection: SshConnection) => Promise<T>): Promise<T> {
    let deadline: number | undefined;
    for (;;) {
      try {
        const connection = await this.chain.connect(INSTALLER);
        this.wasReached = true;
        return await work(connection);
      } catch (error) {
        if (!(error instanceof SshError)) throw error;
        const explanation = explainFailure(this.lab.manifest.plan, error);
        if (!this.wasReached) throw new HoplabError(explanation);
        if (deadline === undefined) this.log(`${error.message}. Reconnecting.`);
        deadline ??= Date.now() + RECONNECT_MS;
        if (Date.now() > deadline || error.failure === 'host key' || error.failure === 'login') {
          throw new HoplabError(`${explanation}\nA run that has started goes on. Run this again to attach.`);
        }
        await this.chain.forget(INSTALLER);
        await sleep(PAUSE_MS);
      }
    }
  }
}

export async function withInstallerHost<T>(
  lab: DeployedLab,
  work: (host: InstallerHost) => Promise<T>,
): Promise<T> {
  openshiftOf(lab);
  return withOperatorChain(lab, (chain) => work(new InstallerHost(lab, chain, console.error)));
}
