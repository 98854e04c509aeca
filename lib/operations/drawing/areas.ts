/** Puts every host, group and cluster subnet in its zone. */
import { commas, groupBy } from '../../base/lists';
import { get } from '../../base/records';
import { type AnyHost, hostIn, isExisting } from '../../model/plan/hosts';
import { ALLOW_FROM_GROUP } from '../../model/plan/layout';
import {
  EGRESS_SUBNET,
  ENDPOINTS_SUBNET,
  GROUPS,
  nodesGroupId,
  PROXY,
  ruleNameOf,
} from '../../model/plan/names';
import { zonesOf } from '../../model/plan/part';
import type { Group, Plan, Subnet, Tenant } from '../../model/plan/types';
import { factsOf } from '../../model/settings/systems';
import type { Marks } from './marks';
import { nodeNotes } from './node-notes';
import { clusterAllowances, labAllowances, proxyNotes, tenantAllowances, tenantNotes } from './notes';
import type { Area, Box, Member, Section } from './types';
import { nodeList } from './words';

/** A node may have any name, so each kind of box has ids of its own. */
export const boxIds = {
  group: (id: string): string => `group ${id}`,
  subnet: (id: string): string => `subnet ${id}`,
  host: (host: AnyHost): string => (isExisting(host) ? `existing ${host.id}` : boxIds.group(host.group)),
};

const EGRESS_AREA = 'egress';
const ALL_ZONES = 'all';

export function areasOf(plan: Plan, marks: Marks): Area[] {
  const shared = groupBy(sharedBoxes(plan, marks), ({ area }) => area);
  const tenants = groupBy(Object.values(plan.tenants), ({ name }) =>
    areaOf(get(plan.subnets, `${name}/nodes`)),
  );
  const sectionsIn = (area: string): Section[] => {
    const boxes = shared.get(area)?.map(({ box }) => box);
    return [
      ...(boxes ? [sharedSection(plan, boxes)] : []),
      ...(tenants.get(area) ?? []).map((tenant) => tenantSection(plan, tenant, marks)),
    ];
  };
  const zoneName = (zone: number): string =>
    `zone ${(typeof plan.zones === 'number' ? undefined : plan.zones[zone]) ?? zone + 1}`;
  const egress = plan.subnets[EGRESS_SUBNET];
  const areas: Area[] = zonesOf(plan).map((zone) => ({
    title: zoneName(zone),
    sections: sectionsIn(String(zone)),
  }));
  if (shared.has(ALL_ZONES)) areas.push({ title: 'across zones', sections: sectionsIn(ALL_ZONES) });
  if (egress) {
    const title = `egress VPC ${egress.cidr}, ${zoneName(egress.zone)}`;
    areas.push({ title, inEgressVpc: true, sections: sectionsIn(EGRESS_AREA) });
  }
  return areas;
}

function sharedBoxes(plan: Plan, marks: Marks): { area: string; box: Box }[] {
  const single = (id: string, name: string, details: string, subnet?: Subnet): Box => ({
    id,
    name,
    kind: 'single',
    tier: subnet ? tierOf(subnet) : 'private',
    members: [{ name, details }],
  });
  const ofGroup = ({ id, cidr, inEgressVpc }: Group): { area: string; box: Box } => {
    const host = plan.hosts[id];
    if (host) return { area: areaOf(get(plan.subnets, host.subnet)), box: hostBox(plan, host, marks) };
    const endpoints = Object.values(plan.endpoints)
      .filter(({ group }) => group === id)
      .map((endpoint) => `${endpoint.id} ${endpoint.address}`);
    // The balancer is internal, though its subnet is not.
    const subnet = endpoints.length > 0 ? get(plan.subnets, ENDPOINTS_SUBNET) : undefined;
    return {
      area: inEgressVpc ? EGRESS_AREA : subnet ? areaOf(subnet) : ALL_ZONES,
      box: {
        ...single(boxIds.group(id), id, commas(...endpoints) || cidr, subnet),
        group: marks.ofGroup(id),
      },
    };
  };
  return [
    ...Object.values(plan.groups)
      // The groups for runners and for allowFrom have no place and no path of their own.
      .filter(({ id, tenant }) => tenant === undefined && id !== GROUPS.runners && id !== ALLOW_FROM_GROUP)
      .map(ofGroup),
    ...Object.keys(plan.openshift?.subnets ?? {}).map((id) => {
      const subnet = get(plan.subnets, id);
      return { area: areaOf(subnet), box: single(boxIds.subnet(id), id, subnet.cidr, subnet) };
    }),
  ];
}

function sharedSection(plan: Plan, boxes: readonly Box[]): Section {
  const has = (id: string): boolean => boxes.some((box) => box.id === id);
  const hasProxy = has(boxIds.group(PROXY));
  return {
    title: 'shared',
    boxes,
    notes: hasProxy ? proxyNotes(plan) : [],
    allow: hasProxy ? [...labAllowances(plan), ...clusterAllowances(plan)] : [],
  };
}

function tenantSection(plan: Plan, tenant: Tenant, marks: Marks): Section {
  const { name, cidr, slot, namespace, chain, hops, nodes, existingNodes } = tenant;
  const boxOf = (id: string): Box => hostBox(plan, hostIn(plan, id), marks);
  const group = nodesGroupId(name);
  const nodesBox: Box = {
    id: boxIds.group(group),
    name: group,
    kind: 'nodes',
    tier: 'private',
    members: nodes.map((id) => memberOf(get(plan.hosts, id), marks)),
    group: marks.ofGroup(group),
  };
  const named = Object.values(plan.groups).flatMap(({ id, tenant: owner, members }): Box[] =>
    members && owner === name
      ? [
          {
            id: boxIds.group(id),
            name: `${name}/${ruleNameOf(id)}`,
            kind: 'named',
            tier: 'private',
            members: [],
            standsFor: nodeList(members),
            group: marks.ofGroup(id),
          },
        ]
      : [],
  );
  return {
    tenant: name,
    title: `${name}: ${commas(cidr, `slot ${slot}`, namespace && `namespace ${namespace}`)}`,
    // With no hop of the lab's own, the nodes' group has neither a member nor a path.
    boxes: [
      ...chain.map(boxOf),
      ...(hops.length > 0 ? [nodesBox] : []),
      ...named,
      ...existingNodes.map(boxOf),
    ],
    notes: tenantNotes(plan, tenant),
    nodeNotes: nodeNotes(plan, tenant),
    allow: tenantAllowances(plan, tenant),
  };
}

function hostBox(plan: Plan, host: AnyHost, marks: Marks): Box {
  return {
    id: boxIds.host(host),
    name: host.id,
    kind: host.role === 'hop' ? 'hop' : 'single',
    members: [memberOf(host, marks)],
    ...(isExisting(host)
      ? { tier: 'existing' }
      : { tier: tierOf(get(plan.subnets, host.subnet)), group: marks.ofGroup(host.group) }),
  };
}

function memberOf(host: AnyHost, marks: Marks): Member {
  const place = isExisting(host)
    ? `${host.address}:${host.port}`
    : (host.address ?? `${host.size}, SSH ${host.sshPort}`);
  return {
    name: host.id,
    details: commas(factsOf(host).machine !== 'lab' && factsOf(host).label, place),
    mark: marks.ofHost(host.id),
  };
}

function areaOf({ table, zone }: Subnet): string {
  return table === 'egress' ? EGRESS_AREA : String(zone);
}

function tierOf({ table }: Subnet): Box['tier'] {
  return table === 'public' || table === 'egress' ? 'public' : 'private';
}
