import type { ForwardedDomain, Relay } from './cloud';
import { hostOf } from './hosts';
import { INTERFACE_OF, interfacesOf, type Listing } from './listing';
import { askResolver } from './plain-calls';
import { plainName } from './read-zones';

interface ResolverRule {
  readonly Id: string;
  readonly RuleType: string;
  readonly DomainName: string;
  readonly ResolverEndpointId?: string;
  readonly TargetIps: readonly { readonly Ip: string; readonly Port: number }[];
}

interface Associations {
  readonly ResolverRuleAssociations: readonly { readonly ResolverRuleId: string; readonly VPCId: string }[];
}

interface Forwarding {
  readonly relays: Relay[];
  readonly domains: (ForwardedDomain & { readonly vpcIds: readonly string[] })[];
}

/** An endpoint's interface has a port for each name server, from this one up, on which the daemon asks. */
const FIRST_PORT = 10_000;

/** Route 53 Resolver's outbound endpoints, and the domains that each VPC sends through them. */
export async function readForwarding(region: string, listing: Listing): Promise<Forwarding> {
  const interfaces = interfacesOf(INTERFACE_OF.resolver, listing);
  if (interfaces.length === 0) return { relays: [], domains: [] };
  const { ResolverRules } = await askResolver<{ ResolverRules: ResolverRule[] }>(region, 'ListResolverRules');
  const { ResolverRuleAssociations } = await askResolver<Associations>(
    region,
    'ListResolverRuleAssociations',
  );
  const rules = ResolverRules.filter((rule) => rule.RuleType === 'FORWARD');
  const servers = rules
    .flatMap((rule) => rule.TargetIps.map(({ Ip, Port }) => ({ rule, target: { address: Ip, port: Port } })))
    .map((server, index) => ({
      ...server,
      port: FIRST_PORT + index,
      interfaces: interfacesOf(`${INTERFACE_OF.resolver}${server.rule.ResolverEndpointId}:`, listing),
    }));
  return {
    relays: interfaces.flatMap((each) => {
      const host = hostOf(each, listing);
      const own = servers.filter((server) => server.interfaces.includes(each));
      const forwards = own.map(({ port, target }) => ({ protocol: 'udp', port, targets: [target] }));
      return host ? { ...host, forwards } : [];
    }),
    domains: rules.map((rule) => ({
      name: plainName(rule.DomainName),
      vpcIds: ResolverRuleAssociations.filter((each) => each.ResolverRuleId === rule.Id).map(
        (each) => each.VPCId,
      ),
      by: servers
        .filter((server) => server.rule === rule)
        .flatMap(({ port, interfaces }) =>
          interfaces.map((each) => ({ relayId: each.NetworkInterfaceId ?? '', port })),
        ),
    })),
  };
}
