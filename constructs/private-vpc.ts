import { DataAwsAvailabilityZones } from '@cdktf/provider-aws/lib/data-aws-availability-zones';
import { DefaultSecurityGroup } from '@cdktf/provider-aws/lib/default-security-group';
import { Subnet } from '@cdktf/provider-aws/lib/subnet';
import { Vpc, type VpcConfig } from '@cdktf/provider-aws/lib/vpc';
import { type TerraformResourceLifecycle, Token } from 'cdktf';
import { Construct } from 'constructs';
import { mapValues } from 'es-toolkit';
import { EGRESS_VPC } from '../lib/model/plan/addresses';
import { refuseUnchecked } from '../lib/model/plan/checked';
import { hasIpv6, layoutOf } from '../lib/model/plan/layout';
import type { Plan } from '../lib/model/plan/types';
import { DEFAULT_GROUP_TAG } from '../lib/model/stored/resource-names';
import {
  addBlock,
  addressOf,
  dataAddressOf,
  entryOf,
  expr,
  forEach,
  type Hcl,
  idList,
  listExpr,
  local,
  token,
} from './hcl';
import type { WithPlan } from './props';
import { StateCheck } from './state-check';
import { eachTags, tagsOf } from './tags';
import { TerraformData } from './terraform-data';

export interface WithNetwork {
  /** The lab's VPC and subnets. */
  readonly network: PrivateVpc;
}

export type PrivateVpcProps = WithPlan;

/** Tells OpenShift where to put its load balancers. */
const CLUSTER_TAGS = { 'kubernetes.io/role/internal-elb': '1' };

/** The lab's VPC and subnets. `Routing` decides where they lead. */
export class PrivateVpc extends Construct {
  readonly vpc: Vpc;
  /** Holds the proxy, behind PrivateLink. */
  readonly egressVpc?: Vpc;
  /** One block, keyed by the Plan's subnet ids. */
  readonly subnets: Subnet;
  /** The map of the Plan's subnets that `subnets` repeats over. */
  readonly subnetSpecs: Hcl;
  private readonly plan: Plan;

  constructor(scope: Construct, id: string, { plan }: PrivateVpcProps) {
    super(scope, id);
    // Everything in AWS is built on this construct, so no Plan gets past here unchecked.
    refuseUnchecked(plan);
    this.plan = plan;
    // A host gets its public addresses at launch, and an endpoint holds on to its subnet. So another layout takes another lab.
    const layout = addBlock(TerraformData, this, 'layout', {
      triggersReplace: {
        egress: plan.egress,
        entry: plan.entry,
        exit: plan.proxy?.exit ?? '',
        zones: String(plan.zones),
      },
    });
    // No Name tag: OpenShift's installer forbids one on the VPC.
    this.vpc = this.addVpc('lab', 'emptied', {
      cidrBlock: plan.cidr,
      assignGeneratedIpv6CidrBlock: hasIpv6(plan),
      lifecycle: {
        replaceTriggeredBy: [`${addressOf(layout)}.id`],
        preventDestroy: plan.protected,
        precondition: StateCheck.of(this)?.accountIsReady,
      },
    });
    if (layoutOf(plan).hasBalancer) {
      this.egressVpc = this.addVpc('egress', 'egress_emptied', {
        cidrBlock: EGRESS_VPC,
        tags: tagsOf(plan, { id: 'egress' }),
      });
    }
    this.subnetSpecs = this.addSubnetSpecs();
    this.subnets = this.addSubnets();
  }

  /** The AWS id of one of the Plan's subnets, such as `org1/nodes`. */
  subnetId(id: string): string {
    return token(
      this,
      `${entryOf(addressOf(this.subnets), id, Object.keys(this.plan.subnets), 'subnet')}.id`,
    );
  }

  /** The id of one VPC or the other, for each entry of a block. */
  vpcIdOfEach(isInEgressVpc: Hcl): string {
    if (!this.egressVpc) return this.vpc.id;
    return expr(`${isInEgressVpc} ? ${addressOf(this.egressVpc)}.id : ${addressOf(this.vpc)}.id`);
  }

  /** For what Terraform would move to a new VPC only after deleting the old one, which AWS refuses. */
  tiedToVpc(): TerraformResourceLifecycle {
    return { replaceTriggeredBy: [`${addressOf(this.vpc)}.id`] };
  }

  private addVpc(name: string, defaultGroup: string, config: VpcConfig): Vpc {
    const vpc = addBlock(Vpc, this, name, { ...config, enableDnsSupport: true, enableDnsHostnames: true });
    addBlock(DefaultSecurityGroup, this, defaultGroup, {
      vpcId: vpc.id,
      ingress: [],
      egress: [],
      tags: { ...tagsOf(this.plan, { id: 'default' }), [DEFAULT_GROUP_TAG]: 'true' },
    });
    return vpc;
  }

  private addSubnetSpecs(): Hcl {
    const specs = mapValues(this.plan.subnets, (subnet) => ({
      ...subnet,
      tags: { ...tagsOf(this.plan, subnet), ...(subnet.table === 'cluster' && CLUSTER_TAGS) },
    }));
    return local(this, 'subnet_specs', specs);
  }

  private addSubnets(): Subnet {
    const isDualStack = 'can(each.value.ipv6Index)';
    const ipv6Range = `cidrsubnet(${addressOf(this.vpc)}.ipv6_cidr_block, 8, lookup(each.value, "ipv6Index", 0))`;
    return addBlock(Subnet, this, 'subnets', {
      forEach: forEach(this.subnetSpecs),
      vpcId: this.vpcIdOfEach('each.value.table == "egress"'),
      cidrBlock: expr('each.value.cidr'),
      availabilityZone: expr(`${this.zoneNames()}[each.value.zone]`),
      // Set here, because on an instance it would make Terraform replace one that is stopped.
      mapPublicIpOnLaunch: Token.asAny(expr('each.value.publicIpv4')),
      ...(hasIpv6(this.plan) && {
        ipv6CidrBlock: expr(`${isDualStack} ? ${ipv6Range} : null`),
        assignIpv6AddressOnCreation: Token.asAny(expr(isDualStack)),
      }),
      tags: eachTags(),
    });
  }

  private zoneNames(): Hcl {
    if (typeof this.plan.zones !== 'number') return idList(this.plan.zones);
    const avoided = StateCheck.of(this)?.result('avoidedZone');
    const zones = addBlock(DataAwsAvailabilityZones, this, 'zones', {
      // Leaves out Local Zones. It does not filter by state: an impaired zone must not move the lab.
      filter: [{ name: 'opt-in-status', values: ['opt-in-not-required'] }],
      excludeZoneIds: avoided ? listExpr(`compact([${avoided}])`) : undefined,
    });
    return `sort(${dataAddressOf(zones)}.names)`;
  }
}
