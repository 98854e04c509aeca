import { once } from 'es-toolkit';
import { get } from '../../base/records';
import type { SshConnection } from '../../clients/ssh/connection';
import { SshError } from '../../clients/ssh/errors';
import { credentialsOf } from '../../hosts/squid/address';
import {
  askProxy,
  type ProxyAnswer,
  type ProxyRequest,
  UNLISTED_SITE,
  webRequest,
} from '../../hosts/squid/client';
import { deployCommand } from '../../lab/access/remedies';
import { type Checks, failed, passed, skipped, type Verdict } from '../../lab/findings';
import type { ProxyClient } from '../../model/plan/clients';
import { covers } from '../../model/plan/domains';
import { proxyOf } from '../../model/plan/layout';
import { PROXY } from '../../model/plan/names';
import { HTTPS_PORT } from '../../model/plan/ports';
import type { Plan, ProxyPlan } from '../../model/plan/types';
import type { DeployedLab } from '../../model/stored/manifest';
import { expectClosed } from './closed-paths';
import { restoreSquid } from './squid-checks';

const SITES_TRIED = 3;

/** What one host can and cannot get from the internet, tried from that host. */
export class ProxyChecks {
  private readonly plan: Plan;
  private readonly proxy: ProxyPlan;

  constructor(
    private readonly lab: DeployedLab,
    private readonly client: ProxyClient,
    private readonly source: SshConnection,
    private readonly packageServers: readonly string[],
  ) {
    this.plan = lab.manifest.plan;
    this.proxy = proxyOf(this.plan);
  }

  all(): Checks {
    return {
      'permitted site': async () => {
        const site = await this.reachSite();
        return 'status' in site ? site : passed(`${site.host}:${site.port}`);
      },
      'no unlisted site': () => this.expectDenied(this.unlisted()),
      'no lab host by proxy': () => this.expectDenied(this.labHosts()),
      'no direct internet': async () => {
        // Silence proves something only from a site that has just answered through the proxy.
        const site = await this.reachSite();
        if ('status' in site) return skipped('no site answered through the proxy');
        return expectClosed(this.plan, this.source, [
          { name: site.host, address: site.host, port: site.port },
        ]);
      },
      ...(credentialsOf(this.lab, this.client.name) !== undefined && {
        'proxy password': () => this.expectChallenge(),
      }),
    };
  }

  /** `.example.com` may have no site at its apex, so exact names go first and one answer is enough. */
  private permitted(): ProxyRequest[] {
    const { allow } = this.client;
    const names = [
      ...allow.filter((entry) => !entry.startsWith('.')),
      ...allow.filter((entry) => entry.startsWith('.')).map(apexOf),
    ];
    const request = (host: string): ProxyRequest => ({ method: 'CONNECT', host, port: HTTPS_PORT });
    return [...names.slice(0, SITES_TRIED).map(request), ...this.packageServers.slice(0, 1).map(webRequest)];
  }

  /** A name on nobody's list, one on another tenant's only, and a listed one on an unlisted port. */
  private unlisted(): ProxyRequest[] {
    const own = [...this.client.allow, ...this.packageServers];
    const names = [
      UNLISTED_SITE,
      ...Object.values(this.plan.tenants).flatMap(({ allow }) => allow.map(apexOf)),
    ];
    let port = 1;
    while (this.proxy.connectPorts.includes(port)) port += 1;
    return [
      ...names
        .filter((name) => !own.some((entry) => covers(entry, name)))
        .slice(0, 2)
        .map(webRequest),
      ...this.permitted()
        .slice(0, 1)
        .map(({ host }): ProxyRequest => ({ method: 'CONNECT', host, port })),
    ];
  }

  /** Another tenant's host if there is one, by address and by name. */
  private labHosts(): ProxyRequest[] {
    const foreign = Object.values(this.plan.hosts).findLast((host) => host.tenant !== this.client.name);
    const { id, fqdn } = foreign ?? get(this.plan.hosts, PROXY);
    return [get(this.lab.manifest.instances, id).address, fqdn].map(webRequest);
  }

  private readonly reachSite = once(async (): Promise<ProxyRequest | Verdict> => {
    const failures: string[] = [];
    for (const request of this.permitted()) {
      const answer = await this.ask(request);
      if ('noProxy' in answer) return answer.noProxy;
      if (answer.squidError === undefined && (request.method === 'HEAD' || answer.status === 200))
        return request;
      failures.push(describe(request, answer));
      if (answer.status === 403 || answer.status === 407)
        return this.blameSquid(`squid refused ${failures.at(-1)}`);
    }
    return this.blameSquid(
      `no permitted site answered through squid: ${failures.join(', ') || 'none is listed'}`,
      "check the names in proxy.allow, and the proxy's route to the internet",
    );
  });

  private async expectDenied(requests: readonly ProxyRequest[]): Promise<Verdict> {
    const letThrough: string[] = [];
    for (const request of requests) {
      const answer = await this.ask(request);
      if ('noProxy' in answer) return skipped('the proxy did not answer');
      if (answer.squidError !== 'ERR_ACCESS_DENIED') letThrough.push(describe(request, answer));
    }
    return letThrough.length === 0
      ? passed(`squid denied ${requests.map(({ host, port }) => `${host}:${port}`).join(', ')}`)
      : this.blameSquid(`squid on the proxy did not deny ${letThrough.join(', ')}`);
  }

  private async expectChallenge(): Promise<Verdict> {
    const answer = await this.ask({ ...webRequest(UNLISTED_SITE), credentials: undefined });
    if ('noProxy' in answer) return skipped('the proxy did not answer');
    return answer.status === 407
      ? passed()
      : this.blameSquid(`squid on the proxy asked for no password (${answer.status})`);
  }

  private async ask(request: ProxyRequest): Promise<ProxyAnswer | { noProxy: Verdict }> {
    const { address, port } = this.proxy;
    try {
      const stream = await this.source.forward({ name: PROXY, address, port });
      return await askProxy(stream, { credentials: credentialsOf(this.lab, this.client.name), ...request });
    } catch (error) {
      if (!(error instanceof SshError) || error.host !== PROXY) throw error;
      // The proxy's own check has found squid serving, so the fault lies on the way to it.
      const remedy = `${deployCommand(this.plan)} restores the rules that lead to the proxy`;
      return { noProxy: { ...failed(`squid on the proxy: ${error.detail}`, remedy), cause: error.failure } };
    }
  }

  private blameSquid(detail: string, remedy = restoreSquid(this.plan)): Verdict {
    return { ...failed(detail, remedy), culprit: PROXY };
  }
}

function apexOf(entry: string): string {
  return entry.replace(/^\./, '');
}

function describe({ host, port }: ProxyRequest, { status, squidError }: ProxyAnswer): string {
  return `${host}:${port} (${[status, squidError].filter(Boolean).join(' ')})`;
}
