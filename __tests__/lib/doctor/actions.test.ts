import { neededBy } from '../../../lib/doctor/actions';
import { LAYOUTS, planOf } from '../../support/plans';
import { synth } from '../../support/synth';

/** For the blocks that only some labs might have, the action that makes them. */
const MADE_BY = {
  aws_vpc_endpoint: 'ec2:CreateVpcEndpoint',
  aws_internet_gateway: 'ec2:CreateInternetGateway',
  aws_egress_only_internet_gateway: 'ec2:CreateEgressOnlyInternetGateway',
  aws_vpc_peering_connection: 'ec2:CreateVpcPeeringConnection',
  aws_ec2_transit_gateway_vpc_attachment: 'ec2:CreateTransitGatewayVpcAttachment',
  aws_route53_resolver_endpoint: 'route53resolver:CreateResolverEndpoint',
  aws_lb: 'elasticloadbalancing:CreateLoadBalancer',
  aws_iam_role: 'iam:CreateRole',
};

test.each(Object.entries({ default: {}, ...LAYOUTS }))(
  'the actions asked for %s are those of what it builds',
  (_, settings) => {
    const built = synth(settings).lab.resource;
    const asked = neededBy(planOf(settings), '123456789012').flatMap(({ actions }) => actions);
    const types = Object.keys(MADE_BY);
    expect(types.filter((type) => asked.includes(MADE_BY[type]))).toEqual(
      types.filter((type) => type in built),
    );
  },
);

test("asks to read and write the lab's id in the bucket", () => {
  expect(neededBy(planOf({ state: 's3://labs' }), '123456789012')).toContainEqual({
    actions: ['s3:GetObject', 's3:PutObject'],
    resource: 'arn:aws:s3:::labs/hoplab/dev_lab.id',
  });
});
