import { Route53Record } from '@cdktf/provider-aws/lib/route53-record';
import { Route53Zone } from '@cdktf/provider-aws/lib/route53-zone';
import { Construct } from 'constructs';
import { mapValues } from 'es-toolkit';
import { HOST_TTL, zoneComment } from '../lib/model/stored/resource-names';
import { addBlock, addressOf, expr, forEach, local } from './hcl';
import type { WithHosts } from './lab-hosts';
import type { WithNetwork } from './private-vpc';
import type { WithPlan } from './props';

export type PrivateDnsProps = WithPlan & WithNetwork & WithHosts;

/** A name for every host, seen only inside the VPC. */
export class PrivateDns extends Construct {
  /** One block, keyed by the Plan's host ids. */
  readonly records: Route53Record;

  constructor(scope: Construct, id: string, { plan, network, hosts }: PrivateDnsProps) {
    super(scope, id);
    const zone = addBlock(Route53Zone, this, 'zone', {
      name: plan.dnsZone,
      comment: zoneComment(plan.lab),
      vpc: [{ vpcId: network.vpc.id }],
      lifecycle: network.tiedToVpc(),
    });
    const names = mapValues(plan.hosts, ({ fqdn }) => fqdn);
    this.records = addBlock(Route53Record, this, 'records', {
      forEach: forEach(local(this, 'host_names', names)),
      zoneId: zone.zoneId,
      name: expr('each.value'),
      type: 'A',
      ttl: HOST_TTL,
      records: [expr(`${addressOf(hosts.instances)}[each.key].private_ip`)],
    });
  }
}
