import { setTimeout as sleep } from 'node:timers/promises';
import { NotYet, poll } from '../../base/polling';
import { ApiClient, apiDeadlineMs, type ApiOptions } from '../http/client';

interface Node {
  readonly certname: string;
  readonly deactivated: string | null;
}

const RECHECK_MS = 1000;

export class PuppetDb {
  private readonly api: ApiClient;

  constructor(options: Pick<ApiOptions, 'url' | 'tls' | 'dial'>) {
    this.api = new ApiClient({
      ...options,
      name: 'PuppetDB',
      ifRefused: "add hoplab's client certificate to PuppetDB's certificate-allowlist",
    });
  }

  /** PuppetDB only queues the command, and drops one that is older than the node's data. So this checks. */
  async deactivate(certname: string): Promise<void> {
    const query = new URLSearchParams({ command: 'deactivate_node', version: '3', certname });
    const attempt = async (): Promise<void> => {
      const command = { certname, producer_timestamp: new Date().toISOString() };
      await this.api.json<{ uuid: string }>(
        'POST',
        `/pdb/cmd/v1?${query.toString()}`,
        command,
        ({ uuid }) => typeof uuid === 'string',
      );
      await sleep(RECHECK_MS);
      if (!(await this.isActive(certname))) return;
      throw new NotYet(
        `PuppetDB still lists ${certname} as active.\n  Remedy: check its command queue, and that this machine's clock is not behind`,
      );
    };
    await poll(apiDeadlineMs(), attempt, { minTimeout: 0 });
  }

  /** The active nodes whose certificate had this mark when they last sent facts. */
  async markedNodes(mark: string): Promise<string[]> {
    const query = JSON.stringify(['extract', ['certname'], ['=', 'trusted.extensions.pp_provisioner', mark]]);
    const path = `/pdb/query/v4/inventory?${new URLSearchParams({ query }).toString()}`;
    const nodes = await this.api.json<{ certname: string }[]>('GET', path, undefined, Array.isArray);
    return nodes.map(({ certname }) => certname);
  }

  /** A node's 404 would not tell PuppetDB from any other server. */
  async probe(): Promise<void> {
    await this.api.json('GET', '/pdb/query/v4/nodes?limit=1', undefined, Array.isArray);
  }

  private async isActive(certname: string): Promise<boolean> {
    const answer = await this.api.call(
      'GET',
      `/pdb/query/v4/nodes/${encodeURIComponent(certname)}`,
      undefined,
      [404],
    );
    if (answer.status !== 404) {
      return !this.api.parse<Node>(answer, (node) => node.certname === certname).deactivated;
    }
    // PuppetDB's own 404 names the node that it does not know.
    this.api.parse<{ error: string }>(answer, ({ error }) => String(error).includes(certname));
    return false;
  }
}
