import { VpcEndpoint } from '@cdktf/provider-aws/lib/vpc-endpoint';
import { DefaultTokenResolver, StringConcat, type TerraformResource, Tokenization } from 'cdktf';
import { Construct } from 'constructs';
import { labVpc } from '../lib/model/stored/lab-vpc';
import { DestroyHook } from './destroy-hook';
import { expr, forEach, local } from './hcl';
import type { WithNetwork } from './private-vpc';
import type { WithPlan } from './props';
import { addDependencies, onLaterResources, resourcesUnder } from './stack-resources';

export type BlockerCheckProps = WithPlan & WithNetwork;

/** What a stranger's resource can block. All of it is free of charge. */
const BLOCKED = ['aws_vpc', 'aws_subnet', 'aws_security_group', 'aws_internet_gateway'];
/** What the lab itself puts into a VPC, besides interface endpoints. */
const OCCUPANTS = [
  'aws_instance',
  'aws_lb',
  'aws_route53_resolver_endpoint',
  'aws_ec2_transit_gateway_vpc_attachment',
  'aws_vpc_peering_connection',
];

/** References that lead to the lab's network, or may. */
const WAYS_TO_VPC = /\b(aws_vpc|aws_subnet|aws_security_group|local|data|module)\./;

/**
 * Add it after the rest. A destroy runs it once all that bills is gone, and it names what else is in the VPC.
 * Without it, Terraform would try for 20 minutes, and name nothing.
 */
export class BlockerCheck extends Construct {
  constructor(scope: Construct, id: string, { plan, network: { vpc, egressVpc } }: BlockerCheckProps) {
    super(scope, id);
    const resources = resourcesUnder(scope);
    const vpcs = { lab: labVpc(plan, vpc.id), ...(egressVpc && { egress: labVpc(plan, egressVpc.id) }) };
    const hook = new DestroyHook(this, 'blockers', {
      step: 'name-blockers',
      forEach: forEach(local(this, 'checked_vpcs', vpcs)),
      dependsOn: resources.filter(({ terraformResourceType }) => BLOCKED.includes(terraformResourceType)),
      json: expr('jsonencode(each.value)'),
      triggersReplace: { vpc: expr('each.value.vpcId') },
    });
    for (const each of resources.filter(isOccupant)) addDependencies(each, [hook]);
    onLaterResources(this, (later) =>
      later.filter(mayBeInVpc).forEach((each) => addDependencies(each, [hook])),
    );
  }
}

function isOccupant(resource: TerraformResource): boolean {
  if (resource instanceof VpcEndpoint) return resource.vpcEndpointTypeInput === 'Interface';
  return OCCUPANTS.includes(resource.terraformResourceType);
}

/** Any other resource of the user's stays apart, or it could close a cycle or hand `create_before_destroy` on to the VPC. */
function mayBeInVpc(resource: TerraformResource): boolean {
  const options = { scope: resource.cdktfStack, resolver: new DefaultTokenResolver(new StringConcat()) };
  const json = JSON.stringify(Tokenization.resolve(resource.toTerraform(), options));
  return resource.terraformResourceType.startsWith('aws_') && WAYS_TO_VPC.test(json);
}
