import type { Server } from '../../../model/enrolment/types';
import { proxyPortFor } from '../../../model/plan/layout';
import type { EnrolPlan } from '../../../model/plan/needs';
import { isBehindSquid } from '../../../model/plan/services';
import type { PuppetNode } from '../../../model/settings/schema/puppet';

export function agentSettings(
  plan: EnrolPlan,
  server: Server,
  certname: string,
  { environment }: PuppetNode,
): string {
  const squid = isBehindSquid(plan, server) && plan.proxy;
  // The node's proxy variables take precedence and hold any password. This is for a run that has lost them.
  const proxy = squid
    ? {
        http_proxy_host: squid.address,
        http_proxy_port: proxyPortFor(squid, 'puppet'),
        no_proxy: `localhost, 127.0.0.1, 169.254.169.254, .${plan.dnsZone}`,
      }
    : {};
  const main = { certname, server: server.host, serverport: server.port, ...proxy };
  const section = (name: string, settings: object): string =>
    [`[${name}]`, ...Object.entries(settings).map(([key, value]) => `${key} = ${String(value)}`), ''].join(
      '\n',
    );
  return section('main', main) + section('agent', { environment });
}

/** JSON is YAML. The mark goes into the certificate, where a later run can tell whose it is. */
export function csrAttributes(mark: string, instanceId: string, { role }: PuppetNode): string {
  return JSON.stringify({
    extension_requests: { pp_provisioner: mark, pp_instance_id: instanceId, pp_role: role },
  });
}
