/** A stand-in for a network plugin that enforces NetworkPolicy: the API's objects as the node's nftables rules. */
import { isIPv4 } from 'node:net';
import type {
  V1LabelSelector,
  V1Namespace,
  V1NetworkPolicy,
  V1NetworkPolicyPeer,
  V1NetworkPolicyPort,
  V1Pod,
} from '@kubernetes/client-node';
import { INTERNET, NODE_ADDRESS } from '../addresses';
import { chain, ruleset } from '../daemon/nftables';
import { POD_RANGE } from './settings';

/** As the API sends it. The library's own type has renamed `from`. */
interface PolicyRule {
  readonly from?: readonly V1NetworkPolicyPeer[];
  readonly to?: readonly V1NetworkPolicyPeer[];
  readonly ports?: readonly V1NetworkPolicyPort[];
}

export interface ClusterObjects {
  readonly pods: readonly V1Pod[];
  readonly namespaces: readonly V1Namespace[];
  readonly policies: readonly V1NetworkPolicy[];
}

/** The sandbox's name server takes the place of the cluster's, so policies see it as that pod. */
const DNS_POD: V1Pod = {
  metadata: { namespace: 'kube-system', labels: { 'k8s-app': 'kube-dns' } },
  status: { podIP: INTERNET.dns },
};

const DIRECTIONS = {
  egress: { type: 'Egress', own: 'saddr', other: 'daddr', peers: 'to' },
  ingress: { type: 'Ingress', own: 'daddr', other: 'saddr', peers: 'from' },
} as const;

type Direction = keyof typeof DIRECTIONS;

/** The node's whole ruleset. An address that no pod has in the API yet is shut, so no pod starts with an open network. */
export function nodeRules(objects: ClusterObjects): string {
  // A pod that has ended keeps its address in the API, where it may be another's by now.
  const pods = objects.pods.filter(
    ({ spec, status }) =>
      status?.podIP && !spec?.hostNetwork && !['Succeeded', 'Failed'].includes(status.phase ?? ''),
  );
  const live = { ...objects, pods: [...pods, DNS_POD] };
  const filter = (hook: string, ...more: string[]): string =>
    chain(hook, [
      `type filter hook ${hook} priority filter;`,
      'ct state established,related accept',
      `ip saddr ${POD_RANGE} jump pod_egress`,
      ...more,
    ]);
  return ruleset('ip pods', [
    ...(['egress', 'ingress'] as const).map((direction) =>
      chain(`pod_${direction}`, [...pods.flatMap((pod) => podRules(pod, direction, live)), 'drop']),
    ),
    filter('forward', `ip daddr ${POD_RANGE} jump pod_ingress`),
    filter('input'),
    chain('postrouting', [
      'type nat hook postrouting priority srcnat;',
      `ip saddr ${POD_RANGE} ip daddr != ${POD_RANGE} snat to ${NODE_ADDRESS}`,
    ]),
  ]);
}

/** A pod that no policy selects is open. Otherwise it gets what any of them permits. */
function podRules(pod: V1Pod, direction: Direction, objects: ClusterObjects): string[] {
  const { type, own, other, peers } = DIRECTIONS[direction];
  const { namespace, labels } = pod.metadata ?? {};
  const policies = objects.policies.filter(
    ({ metadata, spec }) =>
      metadata?.namespace === namespace &&
      spec?.policyTypes?.includes(type) &&
      selects(spec.podSelector, labels),
  );
  const conditions = ({ [peers]: listed, ports }: PolicyRule): string[] => {
    const others = listed?.length
      ? listed.flatMap((peer) => matchPeer(peer, other, namespace, objects))
      : [''];
    const targets = direction === 'ingress' ? [pod] : objects.pods;
    const matches = ports?.length ? ports.flatMap((port) => matchPort(port, targets)) : [''];
    return others.flatMap((peer) => matches.map((port) => `${peer} ${port}`));
  };
  const rules = policies.flatMap(({ spec }): readonly PolicyRule[] => spec?.[direction] ?? []);
  return (policies.length > 0 ? rules.flatMap(conditions) : ['']).map(
    (condition) => `ip ${own} ${pod.status?.podIP} ${condition} return`,
  );
}

function matchPeer(
  { ipBlock, namespaceSelector, podSelector }: V1NetworkPolicyPeer,
  side: string,
  ownNamespace: string | undefined,
  { pods, namespaces }: ClusterObjects,
): string[] {
  if (ipBlock) {
    // Pods have no IPv6 here.
    if (!isIPv4(ipBlock.cidr.replace(/\/.*/, ''))) return [];
    const exceptions = (ipBlock.except ?? []).map((range) => ` ip ${side} != ${range}`);
    return [`ip ${side} ${ipBlock.cidr}${exceptions.join('')}`];
  }
  const names = namespaceSelector
    ? namespaces.flatMap(({ metadata }) =>
        selects(namespaceSelector, metadata?.labels) ? metadata?.name : [],
      )
    : [ownNamespace];
  return pods
    .filter(({ metadata }) => names.includes(metadata?.namespace) && selects(podSelector, metadata?.labels))
    .map(({ status }) => `ip ${side} ${status?.podIP}`);
}

/** A port's name means what each target's own containers say. */
function matchPort(
  { protocol = 'TCP', port, endPort }: V1NetworkPolicyPort,
  targets: readonly V1Pod[],
): string[] {
  const name = protocol.toLowerCase();
  if (port === undefined) return [`meta l4proto ${name}`];
  if (typeof port === 'number') return [`${name} dport ${port}${endPort ? `-${endPort}` : ''}`];
  return targets.flatMap(({ spec, status }) =>
    (spec?.containers ?? [])
      .flatMap(({ ports }) => ports ?? [])
      .filter((each) => each.name === port && (each.protocol ?? 'TCP') === protocol)
      .map(({ containerPort }) => `ip daddr ${status?.podIP} ${name} dport ${containerPort}`),
  );
}

function selects(selector: V1LabelSelector = {}, labels: Readonly<Record<string, string>> = {}): boolean {
  return (
    Object.entries(selector.matchLabels ?? {}).every(([key, value]) => labels[key] === value) &&
    (selector.matchExpressions ?? []).every(({ key, operator, values }) => {
      const holds = operator.endsWith('In') ? values?.some((value) => value === labels[key]) : key in labels;
      return Boolean(holds) === ['In', 'Exists'].includes(operator);
    })
  );
}
