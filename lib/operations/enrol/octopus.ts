import { HoplabError } from '../../base/errors';
import { get } from '../../base/records';
import {
  awaitHealth,
  clearStaleMachines,
  type DeploymentTarget,
  findMachines,
  registerMachine,
  saveProxy,
} from '../../clients/octopus/machines';
import { type Named, OctopusSpace } from '../../clients/octopus/space';
import { unseal } from '../../clients/pfx/seal';
import type { TentacleSpec } from '../../hosts/systems/types';
import { layoutOf, proxyPortFor } from '../../model/plan/layout';
import { PROXY } from '../../model/plan/names';
import { PROXY_PORT } from '../../model/plan/ports';
import { isBehindSquid, TENTACLE_PORT } from '../../model/plan/services';
import { octopusSettingsOf } from '../../model/plan/shared-settings';
import type { OctopusPlan } from '../../model/plan/types';
import type { OctopusNode } from '../../model/settings/types';
import type { SealedCertificate } from '../../model/steps/inputs';
import type { NodeContext } from './context';

/** One node's way into Octopus, in two halves, because the first Puppet run comes between them. */
export class OctopusEnrolment {
  private constructor(
    private readonly node: NodeContext,
    private readonly octopus: OctopusPlan,
    private readonly settings: Required<OctopusNode>,
    private readonly thumbprint: string,
    private readonly space: OctopusSpace,
    private readonly proxy: Named | undefined,
  ) {}

  /** Frees the node's name and delivers its certificate. */
  static async begin(
    node: NodeContext,
    octopus: OctopusPlan,
    own: OctopusNode,
    { sealed, sealKey, thumbprint }: SealedCertificate,
  ): Promise<OctopusEnrolment> {
    const { id, fqdn } = node.host;
    const settings = octopusSettingsOf(octopus, own);
    const space = await OctopusSpace.open(octopus.access, node.dialTo(octopus.access.server));
    // A misspelt name must fail while the node's Tentacle is still as the server knows it.
    if (octopus.installedBy === 'hoplab') await space.environmentIds(settings.environments);
    const { cleared, left } = await clearStaleMachines(
      space,
      fqdn,
      thumbprint,
      node.mark,
      octopus.clearStale,
    );
    if (cleared.length > 0) node.log(`cleared a stale Octopus machine named ${fqdn}`);
    if (left.length > 0) {
      throw new HoplabError(
        `${id}: Octopus has another machine named ${fqdn}, which ${octopus.clearStale ? "is not this lab's" : 'clearStale: false leaves alone'}.\n` +
          '  Remedy: give this lab another name or domain, or delete that machine',
      );
    }
    await node.system.deliverCertificate(node.connection, unseal(sealed, sealKey));
    const needsProxy = settings.mode === 'listening' && isBehindSquid(node.plan, octopus.access.server);
    const squid = needsProxy && {
      host: get(node.lab.manifest.instances, PROXY).publicAddress,
      port: PROXY_PORT,
    };
    const proxy = squid ? await saveProxy(space, fqdn, thumbprint, squid) : undefined;
    return new OctopusEnrolment(node, octopus, settings, thumbprint, space, proxy);
  }

  /** What Puppet code needs in order to register the Tentacle so that hoplab can clean it up. */
  facts(): object {
    const { host, mark, system } = this.node;
    const { url, space } = this.octopus.access;
    const { mode, environments } = this.settings;
    return {
      url,
      space,
      mode,
      environments,
      roles: [...this.settings.roles, mark],
      name: host.fqdn,
      thumbprint: this.thumbprint,
      certificate: system.certificatePath,
      proxy: this.proxy?.Name,
      polling: this.polling(),
    };
  }

  /** Where a polling Tentacle calls, and the proxy on the way. */
  private polling(): TentacleSpec['polling'] {
    if (this.settings.mode !== 'polling') return undefined;
    const { plan } = this.node;
    const { polling } = this.octopus;
    const squid = isBehindSquid(plan, polling) ? plan.proxy : undefined;
    return {
      server: { host: polling.host, port: polling.port },
      proxy: squid && { host: squid.address, port: proxyPortFor(squid, 'octopus') },
    };
  }

  async finish(): Promise<void> {
    const { installedBy, waitForHealth } = this.octopus;
    if (installedBy === 'puppet' && !waitForHealth) return;
    const machine = installedBy === 'hoplab' ? await this.register() : await this.registeredByPuppet();
    if (waitForHealth) await awaitHealth(this.space, machine);
    this.node.log(`registered in Octopus as ${machine.Name}${waitForHealth ? ', and healthy' : ''}`);
  }

  /** From the runner, so that no node ever holds the API key. */
  private async register(): Promise<DeploymentTarget> {
    const { node, octopus, settings, thumbprint } = this;
    const polling = this.polling();
    const serverThumbprint = await this.space.serverThumbprint();
    const tentacle = await node.downloading(() =>
      node.system.setUpTentacle(node.connection, {
        package: octopus.tentacle,
        serverThumbprint,
        proxyUrl: node.proxyUrl,
        disconnected: !layoutOf(node.plan).hasInternet,
        polling,
      }),
    );
    if (tentacle.thumbprint !== thumbprint) {
      throw new HoplabError(
        `${node.host.id}: the Tentacle has the certificate ${tentacle.thumbprint}, not the delivered ${thumbprint}.`,
      );
    }
    return registerMachine(this.space, {
      name: node.host.fqdn,
      thumbprint,
      environments: settings.environments,
      roles: [...settings.roles, node.mark],
      uri: (polling && tentacle.subscription) || `https://${node.host.fqdn}:${TENTACLE_PORT}/`,
      proxyId: this.proxy?.Id,
    });
  }

  private async registeredByPuppet(): Promise<DeploymentTarget> {
    const { id, fqdn } = this.node.host;
    const [machine] = await findMachines(this.space, fqdn, this.thumbprint);
    if (machine) return machine;
    throw new HoplabError(
      `${id}: the Puppet run registered no machine named ${fqdn} with the delivered certificate.\n` +
        '  Remedy: have your code use the name and certificate in the fact hoplab.octopus',
    );
  }
}
