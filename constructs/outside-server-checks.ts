import type { TerraformResource } from 'cdktf';
import { Construct } from 'constructs';
import { keyBy, mapValues } from 'es-toolkit';
import { serversUsedBy } from '../lib/model/enrolment';
import { clusterDomain } from '../lib/model/plan/cluster';
import { endpointOf } from '../lib/model/plan/services';
import type { Plan } from '../lib/model/plan/types';
import type { OutsideServers } from '../lib/model/steps/inputs';
import { literal } from './hcl';
import type { WithPlan } from './props';
import { addDependencies } from './stack-resources';
import { Step } from './step';

export interface OutsideServerChecksProps extends WithPlan {
  /** These are made only once the servers have answered. */
  readonly before: readonly TerraformResource[];
}

/** Calls the nodes' servers and AWX before anything bills, and again when the list of hosts or the servers' settings change. */
export class OutsideServerChecks extends Construct {
  constructor(scope: Construct, id: string, { plan, before }: OutsideServerChecksProps) {
    super(scope, id);
    const servers = outsideServers(plan);
    const input = { dnsZone: plan.dnsZone, ...literal(servers), hosts: Object.keys(plan.hosts) };
    const { resource } = new Step(this, 'check_outside_servers', {
      step: 'check-outside-servers',
      inputs: Object.keys(servers).length > 0 ? { lab: input } : {},
      dependsOn: [],
    });
    for (const each of before) addDependencies(each, [resource]);
  }
}

function outsideServers(plan: Plan): Omit<OutsideServers, 'dnsZone'> {
  const { awx } = plan;
  const servers = keyBy(serversUsedBy(plan, Object.values(plan.hosts)), ({ name }) => name);
  const callsAwx = awx && Object.keys(plan.tenants).length > 0;
  return {
    ...mapValues(servers, ({ model, part, nodes }) =>
      model.expects ? { access: part.access, ...model.expects(part, nodes) } : part.access,
    ),
    ...(callsAwx && !runsInLab(plan, awx.url) && { awx: { url: awx.url, token: awx.token, ca: awx.ca } }),
  };
}

/** A server on one of the lab's nodes, or in its OpenShift cluster, does not exist yet. */
function runsInLab({ dnsZone, openshift }: Plan, url: string): boolean {
  const domains = [dnsZone, ...(openshift ? [clusterDomain(openshift)] : [])];
  return domains.some((domain) => endpointOf(url).host.endsWith(`.${domain}`));
}
