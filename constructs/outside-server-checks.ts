import type { TerraformResource } from 'cdktf';
import { Construct } from 'constructs';
import { uniq } from 'es-toolkit';
import { clusterDomain } from '../lib/model/plan/cluster';
import { endpointOf } from '../lib/model/plan/services';
import { octopusSettingsOf } from '../lib/model/plan/shared-settings';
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

/** Calls Puppet, Octopus and AWX before anything bills, and again when the list of hosts or the servers' settings change. */
export class OutsideServerChecks extends Construct {
  constructor(scope: Construct, id: string, { plan, before }: OutsideServerChecksProps) {
    super(scope, id);
    const servers = outsideServers(plan);
    const isNeeded = servers.puppet ?? servers.octopus ?? servers.awx;
    const { resource } = new Step(this, 'check_outside_servers', {
      step: 'check-outside-servers',
      inputs: isNeeded ? { lab: { ...literal(servers), hosts: Object.keys(plan.hosts) } } : {},
      dependsOn: [],
    });
    for (const each of before) addDependencies(each, [resource]);
  }
}

function outsideServers(plan: Plan): OutsideServers {
  const { dnsZone, puppet, octopus, awx } = plan;
  const hosts = Object.values(plan.hosts);
  const tentacles = hosts.flatMap((host) => host.octopus ?? []);
  const environments =
    octopus?.installedBy === 'hoplab'
      ? tentacles.flatMap((each) => octopusSettingsOf(octopus, each).environments)
      : [];
  const callsAwx = awx && Object.keys(plan.tenants).length > 0;
  return {
    dnsZone,
    ...(puppet && hosts.some((host) => host.puppet) && { puppet: puppet.access }),
    ...(octopus &&
      tentacles.length > 0 && { octopus: { access: octopus.access, environments: uniq(environments) } }),
    ...(callsAwx && !runsInLab(plan, awx.url) && { awx: { url: awx.url, token: awx.token, ca: awx.ca } }),
  };
}

/** A server on one of the lab's nodes, or in its OpenShift cluster, does not exist yet. */
function runsInLab({ dnsZone, openshift }: Plan, url: string): boolean {
  const domains = [dnsZone, ...(openshift ? [clusterDomain(openshift)] : [])];
  return domains.some((domain) => endpointOf(url).host.endsWith(`.${domain}`));
}
