import { HoplabError } from '../../../base/errors';
import { fingerprintOf, type PuppetCa } from '../../../clients/puppet/ca';
import { puppetServers } from '../../../clients/puppet/servers';
import { puppetFactsOf, type PuppetPlan } from '../../../model/enrolment/puppet';
import { layoutOf } from '../../../model/plan/layout';
import type { PuppetNode } from '../../../model/settings/schema/puppet';
import type { NodeContext } from '../types';
import { agentSettings, csrAttributes } from './agent-files';

/** With --detailed-exitcodes: nothing to change, and changes made. */
const SUCCESS = [0, 2];

/** Installs the agent, gets it a certificate, and runs it once. */
export async function enrolInPuppet(
  node: NodeContext,
  puppet: PuppetPlan,
  settings: PuppetNode,
  facts: object,
): Promise<void> {
  const { host, system } = node;
  const { ca, caBundle } = puppetServers(puppet.access, node.dialTo);
  const held = await node.downloading(() =>
    system.setUpAgent(node.connection, {
      certname: host.fqdn,
      package: puppet.agent,
      settings: agentSettings(node.plan, puppet.access.server, host.fqdn, settings),
      caBundle,
      csrAttributes: csrAttributes(node.mark, node.instance.id, settings),
      facts: JSON.stringify({ ...puppetFactsOf(puppet, settings), hoplab: facts }),
      proxyUrl: node.proxyUrl,
      disconnected: !layoutOf(node.plan).hasInternet,
    }),
  );
  await obtainCertificate(node, ca, held, puppet.clearStale);

  const code = await system.runAgent(node.connection, (line) => node.log(`puppet: ${line}`), node.reconnect);
  if (!SUCCESS.includes(code)) {
    throw new HoplabError(
      `${host.id}: the Puppet run failed with exit code ${code}; its log is above.\n` +
        '  Remedy: mend the cause and deploy again, which runs Puppet again on the same host',
    );
  }
  await system.startAgentService(node.connection);
  node.log(`enrolled in Puppet as ${host.fqdn}`);
}

export async function obtainCertificate(
  node: NodeContext,
  ca: PuppetCa,
  held: { certificate?: string; request?: string },
  clearStale: boolean,
): Promise<void> {
  const { id, fqdn } = node.host;
  const found = await ca.find(fqdn);
  const isHeld = (pem?: string): boolean => pem !== undefined && fingerprintOf(pem) === found?.fingerprint;
  if (found?.state === 'signed' && isHeld(held.certificate)) return;

  let request = isHeld(held.request) ? held.request : undefined;
  if (request === undefined) {
    if (found && !(await ca.isMarked(fqdn, found, [node.mark]))) {
      throw new HoplabError(
        `${id}: the Puppet CA has a record for ${fqdn} that is not this lab's.\n` +
          '  Remedy: give this lab another name or domain, or remove that record with hoplab deregister puppet',
      );
    }
    if (found && clearStale) {
      await ca.remove(fqdn);
      node.log(`cleared a stale Puppet record for ${fqdn}`);
    }
    request = await node.system.submitRequest(node.connection, fqdn);
  }

  const pending = await ca.find(fqdn);
  // The CA's own autosigning may have been quicker. The agent then checks the certificate against its key.
  if (pending?.state === 'signed') return;
  if (pending?.fingerprint !== fingerprintOf(request)) {
    throw new HoplabError(
      `${id}: the request that the Puppet CA holds for ${fqdn} is not the one that this node made, so it was not signed.\n` +
        '  Remedy: find out who else asks for that name, then deploy again',
    );
  }
  await ca.sign(fqdn);
}
