import pRetry from 'p-retry';
import { get } from '../../base/records';
import type { SshConnection } from '../../clients/ssh/connection';
import { registryClientCommands } from '../../hosts/registry/client';
import { call, runScript } from '../../hosts/shell/script';
import { askProxy, UNLISTED_SITE, webRequest } from '../../hosts/squid/client';
import { proxyClientCommands } from '../../hosts/systems/linux/proxy-settings';
import { clientOf } from '../../model/plan/clients';
import { layoutOf } from '../../model/plan/layout';
import { PROXY } from '../../model/plan/names';
import type { SetupHost } from '../../model/plan/needs';
import { basicCommands } from './basics';
import { explainingDenials } from './denials';
import { permitLookups } from './package-lookups';
import { packageServersOf, permitPackageServers, readPackageServers } from './package-servers';
import type { SetupSession } from './session';

/** A new load balancer takes some minutes to put a target to use. */
const BALANCER_WAIT_MS = 6 * 60_000;

/** Sets up the Linux hosts of one client of the proxy: a tenant's, the mirror, or the installer's. */
export class LinuxSetup {
  private readonly images = new Map<string, Promise<void>>();

  constructor(private readonly session: SetupSession) {}

  async configure(
    host: SetupHost,
    connection: SshConnection,
    ownCommands: readonly string[] = [],
  ): Promise<void> {
    const { lab } = this.session;
    const client = clientOf(host);
    if (lab.manifest.plan.proxy) await this.learnPackageServersOnce(host, connection);
    await runScript(connection, 'set up its accounts', [
      ...basicCommands(lab, host),
      ...proxyClientCommands(lab, host),
      ...(host.role === 'node' || host.role === 'installer' ? registryClientCommands(lab, client) : []),
      ...ownCommands,
    ]);
    if (!lab.manifest.plan.proxy && host.role === 'installer')
      await permitLookups(lab.manifest, connection, await packageServersOf(connection));
    await awaitBalancer(this.session, connection);
    if (host.packages.length === 0) return;
    await explainingDenials(this.session, lab, host, () =>
      runScript(connection, 'install its packages', [call('install_packages', ...host.packages)]),
    );
  }

  private learnPackageServersOnce(host: SetupHost, connection: SshConnection): Promise<void> {
    const { imageId } = get(this.session.lab.manifest.instances, host.id);
    const learnt = this.images.get(imageId) ?? this.learnPackageServers(clientOf(host), imageId, connection);
    this.images.set(imageId, learnt);
    return learnt;
  }

  private async learnPackageServers(client: string, image: string, host: SshConnection): Promise<void> {
    const proxy = await this.session.connect(PROXY);
    const { manifest } = this.session.lab;
    const known = await readPackageServers(proxy, client);
    // The firewall may be newer than squid's list.
    if (known.images.includes(image)) return permitLookups(manifest, proxy, known.packageServers);
    const packageServers = await packageServersOf(host);
    await permitLookups(manifest, proxy, packageServers);
    await permitPackageServers(proxy, client, image, packageServers);
    this.session.log(
      `${client}: package servers permitted for ${image}: ${packageServers.join(', ') || 'none'}`,
    );
  }
}

async function awaitBalancer({ lab }: SetupSession, host: SshConnection): Promise<void> {
  const { proxy } = lab.manifest.plan;
  if (!proxy || !layoutOf(lab.manifest.plan).hasBalancer) return;
  const ask = async (): Promise<unknown> =>
    askProxy(await host.forward({ name: PROXY, ...proxy }), webRequest(UNLISTED_SITE));
  await pRetry(ask, { retries: Infinity, factor: 1, minTimeout: 2000, maxRetryTime: BALANCER_WAIT_MS });
}
