import { invariant } from 'es-toolkit';
import { HoplabError } from '../../../base/errors';
import { get } from '../../../base/records';
import {
  awaitHealth,
  clearStaleMachines,
  type DeploymentTarget,
  findMachines,
  registerMachine,
  saveProxy,
} from '../../../clients/octopus/machines';
import { OctopusSpace } from '../../../clients/octopus/space';
import { unseal } from '../../../clients/pfx/seal';
import type { TentacleSpec } from '../../../hosts/systems/types';
import { type OctopusPlan, octopusSettingsOf, TENTACLE_PORT } from '../../../model/enrolment/octopus';
import { layoutOf, proxyPortFor } from '../../../model/plan/layout';
import { PROXY } from '../../../model/plan/names';
import { PROXY_PORT } from '../../../model/plan/ports';
import { isBehindSquid } from '../../../model/plan/services';
import type { OctopusNode } from '../../../model/settings/schema/octopus';
import type { Enrolling, NodeContext } from '../types';

/** Frees the node's name and delivers its certificate. The first Puppet run comes between that and the rest. */
export async function beginOctopus(
  node: NodeContext,
  octopus: OctopusPlan,
  own: OctopusNode,
): Promise<Enrolling> {
  const {
    host: { id, fqdn },
    lab,
    mark,
    system,
  } = node;
  const { access, installedBy, waitForHealth, clearStale } = octopus;
  invariant(lab.certificate, `${id} has no certificate`);
  const { sealed, sealKey, thumbprint } = lab.certificate;
  const { mode, environments, roles } = octopusSettingsOf(octopus, own);
  const space = await OctopusSpace.open(access, node.dialTo(access.server));
  // A misspelt name must fail while the node's Tentacle is still as the server knows it.
  if (installedBy === 'hoplab') await space.environmentIds(environments);
  const { cleared, left } = await clearStaleMachines(space, fqdn, thumbprint, mark, clearStale);
  if (cleared.length > 0) node.log(`cleared a stale Octopus machine named ${fqdn}`);
  if (left.length > 0) {
    throw new HoplabError(
      `${id}: Octopus has another machine named ${fqdn}, which ${clearStale ? "is not this lab's" : 'clearStale: false leaves alone'}.\n` +
        '  Remedy: give this lab another name or domain, or delete that machine',
    );
  }
  await system.deliverCertificate(node.connection, unseal(sealed, sealKey));
  const needsProxy = mode === 'listening' && isBehindSquid(node.plan, access.server);
  const squid = needsProxy && { host: get(lab.manifest.instances, PROXY).publicAddress, port: PROXY_PORT };
  const proxy = squid ? await saveProxy(space, fqdn, thumbprint, squid) : undefined;
  const polling = mode === 'polling' ? pollingOf(node, octopus) : undefined;
  const spec = { environments, roles: [...roles, mark], name: fqdn, thumbprint };

  /** From the runner, so that no node ever holds the API key. */
  const register = async (): Promise<DeploymentTarget> => {
    const serverThumbprint = await space.serverThumbprint();
    const tentacle = await node.downloading(() =>
      system.setUpTentacle(node.connection, {
        package: octopus.tentacle,
        serverThumbprint,
        proxyUrl: node.proxyUrl,
        disconnected: !layoutOf(node.plan).hasInternet,
        polling,
      }),
    );
    if (tentacle.thumbprint !== thumbprint) {
      throw new HoplabError(
        `${id}: the Tentacle has the certificate ${tentacle.thumbprint}, not the delivered ${thumbprint}.`,
      );
    }
    const uri = (polling && tentacle.subscription) || `https://${fqdn}:${TENTACLE_PORT}/`;
    return registerMachine(space, { ...spec, uri, proxyId: proxy?.Id });
  };
  return {
    // What Puppet code needs in order to register the Tentacle so that hoplab can clean it up.
    facts: {
      url: access.url,
      space: access.space,
      mode,
      ...spec,
      certificate: system.certificatePath,
      proxy: proxy?.Name,
      polling,
    },
    async finish() {
      if (installedBy === 'puppet' && !waitForHealth) return;
      const machine = await (installedBy === 'hoplab'
        ? register()
        : registeredByPuppet(node, space, thumbprint));
      if (waitForHealth) await awaitHealth(space, machine);
      node.log(`registered in Octopus as ${machine.Name}${waitForHealth ? ', and healthy' : ''}`);
    },
  };
}

/** Where a polling Tentacle calls, and the proxy on the way. */
function pollingOf({ plan }: NodeContext, { polling }: OctopusPlan): TentacleSpec['polling'] {
  const squid = isBehindSquid(plan, polling) ? plan.proxy : undefined;
  return {
    server: { host: polling.host, port: polling.port },
    proxy: squid && { host: squid.address, port: proxyPortFor(squid, 'octopus') },
  };
}

async function registeredByPuppet(
  { host: { id, fqdn } }: NodeContext,
  space: OctopusSpace,
  thumbprint: string,
): Promise<DeploymentTarget> {
  const [machine] = await findMachines(space, fqdn, thumbprint);
  if (machine) return machine;
  throw new HoplabError(
    `${id}: the Puppet run registered no machine named ${fqdn} with the delivered certificate.\n` +
      '  Remedy: have your code use the name and certificate in the fact hoplab.octopus',
  );
}
