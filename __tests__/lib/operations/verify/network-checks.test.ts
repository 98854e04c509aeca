import { defaultRoutes } from '../../../../lib/model/plan/layout';
import { compareNetwork } from '../../../../lib/operations/verify/network-checks';
import { labOf, LAYOUTS } from '../../../support/plans';

/** What EC2 would say of a sound lab, after `spoil` has had its way. */
function failuresIn(layout, spoil = () => undefined) {
  const { manifest } = labOf(LAYOUTS[layout]);
  const { plan, subnets, instances } = manifest;
  const live = {
    gateways: [],
    instances: Object.values(instances).map(({ id, publicAddress }) => ({
      InstanceId: id,
      PublicIpAddress: publicAddress,
    })),
    subnets: Object.values(subnets).map(({ id }) => ({
      VpcId: 'vpc-1',
      SubnetId: id,
      Tags: [{ Key: 'kubernetes.io/cluster/unmanaged' }],
    })),
    tables: Object.values(plan.subnets).map(({ id, table }) => ({
      id,
      Associations: [{ SubnetId: subnets[id].id }],
      Routes: defaultRoutes(plan, table).map((range) => ({ DestinationCidrBlock: range })),
    })),
  };
  spoil(live, live.tables.find(({ id }) => id === 'org1/nodes')?.Routes);
  return compareNetwork(manifest, live).flatMap(({ status, detail }) =>
    status === 'failed' ? [detail] : [],
  );
}

test.each(Object.keys(LAYOUTS))('a sound %s lab passes', (layout) => expect(failuresIn(layout)).toEqual([]));

test.each([
  [
    'disconnected',
    'org1/nodes has a route to 0.0.0.0/0',
    (_, routes) => routes.push({ DestinationCidrBlock: '0.0.0.0/0' }),
  ],
  ['ipv6', 'org1/nodes has no route to ::/0', (_, routes) => routes.pop()],
  ['ipv6', 'org1/nodes is routed to an internet gateway', (_, [route]) => (route.GatewayId = 'igw-1')],
  ['ipv6', 'org1/hop1 has 203.0.113.9', ({ instances }) => (instances[0].PublicIpAddress = '203.0.113.9')],
  ['privatelink', 'the VPC has igw-1', ({ gateways }) => gateways.push({ InternetGatewayId: 'igw-1' })],
  [
    'openshift',
    'subnet-9 lacks the tag kubernetes.io/cluster/unmanaged',
    ({ subnets }) => subnets.push({ VpcId: 'vpc-1', SubnetId: 'subnet-9' }),
  ],
])('in %s it finds that %s', (layout, detail, spoil) => expect(failuresIn(layout, spoil)).toEqual([detail]));
