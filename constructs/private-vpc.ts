import { DataAwsAvailabilityZones } from '@cdktf/provider-aws/lib/data-aws-availability-zones';
import { DefaultSecurityGroup } from '@cdktf/provider-aws/lib/default-security-group';
import { InternetGateway } from '@cdktf/provider-aws/lib/internet-gateway';
import { Route } from '@cdktf/provider-aws/lib/route';
import { RouteTable } from '@cdktf/provider-aws/lib/route-table';
import { RouteTableAssociation } from '@cdktf/provider-aws/lib/route-table-association';
import { Subnet } from '@cdktf/provider-aws/lib/subnet';
import { Vpc } from '@cdktf/provider-aws/lib/vpc';
import { VpcEndpoint } from '@cdktf/provider-aws/lib/vpc-endpoint';
import { type TerraformResource, type TerraformResourceLifecycle, Token } from 'cdktf';
import { Construct } from 'constructs';
import type { Plan } from '../lib/plan/types';
import { mapValues } from '../lib/records';
import { addressOf, dataAddressOf, expr, forEach, type Hcl, idList, local, named } from './hcl';
import { eachTags, tagsOf } from './tags';

export interface PrivateVpcProps {
  readonly plan: Plan;
}

/** A VPC whose private subnets have no default route. There is no NAT gateway: the way out is the proxy. */
export class PrivateVpc extends Construct {
  readonly vpc: Vpc;
  /** One block, keyed by the Plan's subnet ids. */
  readonly subnets: Subnet;
  readonly s3Endpoint: VpcEndpoint;
  /** What must be in place for packets to flow. */
  readonly routing: readonly TerraformResource[];
  private readonly plan: Plan;

  constructor(scope: Construct, id: string, { plan }: PrivateVpcProps) {
    super(scope, id);
    this.plan = plan;
    this.vpc = this.addVpc();
    this.subnets = this.addSubnets();
    const publicTable = this.addRouteTable('public');
    const privateTable = this.addRouteTable('private');
    this.routing = [this.addInternetRoute(publicTable), this.associate(publicTable, privateTable)];
    this.s3Endpoint = this.addS3Endpoint(privateTable);
  }

  /** For what Terraform would move to a new VPC only after deleting the old one, which AWS refuses. */
  tiedToVpc(): TerraformResourceLifecycle {
    return { replaceTriggeredBy: [`${addressOf(this.vpc)}.id`] };
  }

  private addVpc(): Vpc {
    // No Name tag: OpenShift's installer forbids one on the VPC.
    const vpc = named(
      new Vpc(this, 'lab', { cidrBlock: this.plan.cidr, enableDnsSupport: true, enableDnsHostnames: true }),
    );
    named(
      new DefaultSecurityGroup(this, 'emptied', {
        vpcId: vpc.id,
        ingress: [],
        egress: [],
        tags: tagsOf(this.plan, { id: 'default' }),
      }),
    );
    return vpc;
  }

  private addSubnets(): Subnet {
    const specs = mapValues(this.plan.subnets, (subnet) => ({ ...subnet, tags: tagsOf(this.plan, subnet) }));
    return named(
      new Subnet(this, 'subnets', {
        forEach: forEach(local(this, 'subnet_specs', specs)),
        vpcId: this.vpc.id,
        cidrBlock: expr('each.value.cidr'),
        availabilityZone: expr(`${this.zoneNames()}[each.value.zone]`),
        // Set here, because on an instance it would make Terraform replace one that is stopped.
        mapPublicIpOnLaunch: Token.asAny(expr('each.value.public')),
        tags: eachTags(),
      }),
    );
  }

  private zoneNames(): Hcl {
    if (typeof this.plan.zones !== 'number') return idList(this.plan.zones);
    const zones = named(
      new DataAwsAvailabilityZones(this, 'zones', {
        // Leaves out Local Zones. It does not filter by state: an impaired zone must not move the lab.
        filter: [{ name: 'opt-in-status', values: ['opt-in-not-required'] }],
      }),
    );
    return `sort(${dataAddressOf(zones)}.names)`;
  }

  private addRouteTable(id: string): RouteTable {
    return named(new RouteTable(this, id, { vpcId: this.vpc.id, tags: tagsOf(this.plan, { id }) }));
  }

  private addInternetRoute(table: RouteTable): Route {
    const gateway = named(
      new InternetGateway(this, 'gateway', {
        vpcId: this.vpc.id,
        tags: tagsOf(this.plan, { id: 'gateway' }),
        lifecycle: this.tiedToVpc(),
      }),
    );
    return named(
      new Route(this, 'internet', {
        routeTableId: table.id,
        destinationCidrBlock: '0.0.0.0/0',
        gatewayId: gateway.id,
      }),
    );
  }

  private associate(publicTable: RouteTable, privateTable: RouteTable): RouteTableAssociation {
    return named(
      new RouteTableAssociation(this, 'associations', {
        forEach: forEach('local.subnet_specs'),
        subnetId: expr(`${addressOf(this.subnets)}[each.key].id`),
        routeTableId: expr(
          `each.value.public ? ${addressOf(publicTable)}.id : ${addressOf(privateTable)}.id`,
        ),
      }),
    );
  }

  /** The endpoint bypasses squid, so it admits the named buckets and nothing else. */
  private addS3Endpoint(table: RouteTable): VpcEndpoint {
    const { s3Buckets, region } = this.plan;
    const partition = region.startsWith('us-gov-')
      ? 'aws-us-gov'
      : region.startsWith('cn-')
        ? 'aws-cn'
        : 'aws';
    const buckets = s3Buckets
      .flatMap((bucket) => [bucket, `${bucket}/*`])
      .map((name) => `arn:${partition}:s3:::${name}`);
    const scope =
      buckets.length > 0 ? { Effect: 'Allow', Resource: buckets } : { Effect: 'Deny', Resource: '*' };
    const policy = { Version: '2012-10-17', Statement: [{ Principal: '*', Action: 's3:*', ...scope }] };
    return named(
      new VpcEndpoint(this, 's3', {
        vpcId: this.vpc.id,
        serviceName: `com.amazonaws.${region}.s3`,
        vpcEndpointType: 'Gateway',
        routeTableIds: [table.id],
        policy: JSON.stringify(policy),
        tags: tagsOf(this.plan, { id: 's3' }),
      }),
    );
  }
}
