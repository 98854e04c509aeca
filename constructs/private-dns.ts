import { Route53Zone } from '@cdktf/provider-aws/lib/route53-zone';
import { TerraformElement } from 'cdktf';
import { Construct } from 'constructs';
import { mapValues } from 'es-toolkit';
import type { RecordsInput, ZoneInput } from '../lib/model/steps/inputs';
import { REGISTRATION_VARIABLE } from '../lib/model/steps/variables';
import { zoneComment } from '../lib/model/stored/resource-names';
import { FORMER_RECORDS, STATE_NAMES } from '../lib/model/stored/state-names';
import { addBlock, addressOf, expr, literal, local } from './hcl';
import { hookProvisioner } from './hook-command';
import type { WithHosts } from './lab-hosts';
import type { WithNetwork } from './private-vpc';
import type { WithPlan } from './props';
import { StateCheck } from './state-check';
import { Step } from './step';
import type { TerraformData } from './terraform-data';

export type PrivateDnsProps = WithPlan & WithNetwork & WithHosts;

/** A name for every host, seen only inside the VPC. A deploy leaves records of your own in the zone alone. */
export class PrivateDns extends Construct {
  readonly zone: Route53Zone;
  /** It writes all the hosts' records in one call. */
  readonly step: Step;
  /** The step's resource, to depend on. */
  readonly records: TerraformData;

  constructor(scope: Construct, id: string, { plan, network, hosts }: PrivateDnsProps) {
    super(scope, id);
    const access = literal({ region: plan.region, role: plan.role });
    this.zone = addBlock(Route53Zone, this, 'zone', {
      name: plan.dnsZone,
      comment: zoneComment(plan.lab),
      vpc: [{ vpcId: network.vpc.id }],
      lifecycle: network.tiedToVpc(),
    });
    // On the zone itself, so that it also runs for a state that has never had the step.
    const zoneInput = JSON.stringify({
      ...access,
      zoneId: expr('self.zone_id'),
      zone: expr('self.name'),
      hosts: Object.keys(plan.hosts),
    } satisfies ZoneInput);
    this.zone.addOverride('provisioner', [
      hookProvisioner(this, 'remove-records', {
        when: 'destroy',
        environment: { [REGISTRATION_VARIABLE]: zoneInput },
      }),
    ]);

    const names = local(
      this,
      'host_names',
      mapValues(plan.hosts, ({ fqdn }) => fqdn),
    );
    const wanted = {
      zoneId: this.zone.zoneId,
      addresses: expr(`{ for id, host in ${addressOf(hosts.instances)} : ${names}[id] => host.private_ip }`),
    };
    const earlier = StateCheck.of(this)?.result('hostNames');
    const input: Record<keyof RecordsInput, unknown> = {
      ...access,
      ...wanted,
      earlierNames: earlier ? expr(`jsondecode(${earlier})`) : [],
    };
    this.step = new Step(this, STATE_NAMES.records, {
      step: 'set-records',
      inputs: { lab: input },
      watched: { lab: wanted },
      dependsOn: [],
    });
    this.records = this.step.resource;
    new RecordsHandover(this, 'handover');
  }
}

/** Terraform forgets the resources that an older state has for the records, and the step takes the records as they are. */
class RecordsHandover extends TerraformElement {
  override toTerraform(): object {
    return { removed: [{ from: FORMER_RECORDS, lifecycle: { destroy: false } }] };
  }
}
