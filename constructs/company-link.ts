import { Ec2TransitGatewayVpcAttachment } from '@cdktf/provider-aws/lib/ec2-transit-gateway-vpc-attachment';
import { Route, type RouteConfig } from '@cdktf/provider-aws/lib/route';
import { VpcPeeringConnection } from '@cdktf/provider-aws/lib/vpc-peering-connection';
import type { TerraformResource } from 'cdktf';
import { Construct } from 'constructs';
import { linkSubnetId } from '../lib/model/plan/names';
import { zonesOf } from '../lib/model/plan/part';
import type { CompanySettings } from '../lib/model/settings/types';
import { addBlock, expr, forEach, forEachId, local } from './hcl';
import type { WithNetwork } from './private-vpc';
import type { WithPlan } from './props';
import type { WithRouting } from './routing';
import { tagsOf } from './tags';

export type CompanyLinkProps = WithPlan & WithNetwork & WithRouting;

/** Routes to the company network. What may pass is up to the security groups, except from OpenShift's subnets. */
export class CompanyLink extends Construct {
  readonly resources: TerraformResource[] = [];

  constructor(
    scope: Construct,
    id: string,
    private readonly props: CompanyLinkProps,
  ) {
    super(scope, id);
    const { company } = props.plan;
    if (!company) return;
    const target = company.peering
      ? this.peerWith(company.peering)
      : this.attachTo(company.transitGateway ?? '');
    const routes = Object.entries(props.routing.tables)
      .filter(([name]) => name !== 'egress')
      .flatMap(([name, table]) =>
        (name === 'cluster' ? (props.plan.openshift?.companyRanges ?? []) : company.ranges).map(
          (range) => [`${name} ${range}`, { table: table.id, range }] as const,
        ),
      );
    this.resources.push(
      addBlock(Route, this, 'company', {
        forEach: forEach(local(this, 'company_routes', Object.fromEntries(routes))),
        routeTableId: expr('each.value.table'),
        destinationCidrBlock: expr('each.value.range'),
        ...target,
      }),
    );
  }

  private peerWith({ vpc, routeTables }: NonNullable<CompanySettings['peering']>): Partial<RouteConfig> {
    const { plan, network } = this.props;
    const peering = addBlock(VpcPeeringConnection, this, 'peering', {
      vpcId: network.vpc.id,
      peerVpcId: vpc,
      autoAccept: true,
      tags: tagsOf(plan, { id: 'company' }),
    });
    const target = { vpcPeeringConnectionId: peering.id };
    this.resources.push(
      addBlock(Route, this, 'from_company', {
        forEach: forEachId(routeTables),
        routeTableId: expr('each.key'),
        destinationCidrBlock: plan.cidr,
        ...target,
      }),
    );
    return target;
  }

  /** The way back is the gateway's own: it learns the lab's range by propagation. */
  private attachTo(transitGatewayId: string): Partial<RouteConfig> {
    const { plan, network } = this.props;
    const attachment = addBlock(Ec2TransitGatewayVpcAttachment, this, 'transit', {
      transitGatewayId,
      vpcId: network.vpc.id,
      subnetIds: zonesOf(plan).map((zone) => network.subnetId(linkSubnetId(zone))),
      tags: tagsOf(plan, { id: 'company' }),
    });
    // From the attachment, since AWS refuses a route until that exists.
    return { transitGatewayId: attachment.transitGatewayId };
  }
}
