import { NetworkPolicyV1 } from '@cdktf/provider-kubernetes/lib/network-policy-v1';
import { ResourceQuotaV1 } from '@cdktf/provider-kubernetes/lib/resource-quota-v1';
import type { TerraformResource } from 'cdktf';
import { Construct } from 'constructs';
import { OBJECT_NAMES } from '../lib/hosts/job-pod/pod-spec';
import { addBlock, expr } from './hcl';
import type { WithLabFacts } from './lab-facts';
import type { WithPlan } from './props';
import type { WithNamespaces } from './tenant-namespaces';

export type JobLimitsProps = WithPlan & WithNamespaces & WithLabFacts;

/** A policy sees the pod's port, to which OpenShift's DNS service has already turned 53. */
const DNS_PORTS = ['53', '5353'].flatMap((port) => ['UDP', 'TCP'].map((protocol) => ({ port, protocol })));
const DNS_NAMESPACES = {
  key: 'kubernetes.io/metadata.name',
  operator: 'In',
  values: ['kube-system', 'openshift-dns'],
};

/** How much a tenant's jobs may use, and whom they may call: DNS and their own first hop. */
export class JobLimits extends Construct {
  readonly resources: readonly TerraformResource[];

  constructor(scope: Construct, id: string, { plan, namespaces, lab }: JobLimitsProps) {
    super(scope, id);
    const { pods = 0, cpu = '0', memory = '0' } = plan.cluster?.quota ?? {};
    const quotas = addBlock(ResourceQuotaV1, this, 'quotas', {
      ...namespaces.inEach(OBJECT_NAMES.limits),
      spec: { hard: { pods: String(pods), 'requests.cpu': cpu, 'requests.memory': memory } },
    });
    const policies = addBlock(NetworkPolicyV1, this, 'policies', {
      ...namespaces.inEach(OBJECT_NAMES.limits),
      spec: {
        podSelector: {},
        policyTypes: ['Ingress', 'Egress'],
        egress: [{ ports: DNS_PORTS, to: [{ namespaceSelector: { matchExpressions: [DNS_NAMESPACES] } }] }],
      },
    });
    // While the lab is absent there must be no rule, since one with no peer would admit everything.
    policies.addOverride('spec.dynamic.egress', {
      for_each: expr(`${lab.facts}.tenants[each.key].firstHops`),
      content: {
        ports: { port: expr('egress.value.port'), protocol: 'TCP' },
        to: { ip_block: { cidr: expr('egress.value.cidr') } },
      },
    });
    this.resources = [quotas, policies];
  }
}
