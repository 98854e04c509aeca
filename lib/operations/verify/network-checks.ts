/** What the layout promises of routes, gateways and addresses, compared with what EC2 says. */
import type { Instance, InternetGateway, RouteTable, Subnet } from '@aws-sdk/client-ec2';
import { messageOf } from '../../base/errors';
import { get, when } from '../../base/records';
import { withEc2 } from '../../clients/aws/client';
import { deployCommand } from '../../lab/access/remedies';
import { failed, type Finding, judged } from '../../lab/findings';
import { defaultRoutes, hasPublicIpv4, INTERNET } from '../../model/plan/layout';
import { UNMANAGED_TAG } from '../../model/plan/names';
import type { Manifest } from '../../model/stored/manifest';
import { firewallVerdict } from './dns-checks';

export interface LiveNetwork {
  readonly tables: readonly RouteTable[];
  readonly gateways: readonly InternetGateway[];
  readonly subnets: readonly Subnet[];
  readonly instances: readonly Instance[];
}

const PLACE = 'network';

export async function verifyNetwork(manifest: Manifest): Promise<Finding[]> {
  try {
    const findings = compareNetwork(manifest, await readLiveNetwork(manifest));
    if (!manifest.plan.dnsFirewall) return findings;
    return [...findings, { place: PLACE, check: 'DNS firewall', ...(await firewallVerdict(manifest)) }];
  } catch (error) {
    const remedy = 'give this shell AWS credentials that allow ec2:Describe*';
    return [{ place: PLACE, check: 'read from AWS', ...failed(messageOf(error), remedy) }];
  }
}

export function compareNetwork(manifest: Manifest, live: LiveNetwork): Finding[] {
  const { plan } = manifest;
  const finding = (check: string, faults: readonly string[], detail?: string): Finding => ({
    place: PLACE,
    check,
    ...judged(
      faults,
      `remove what was added by hand; ${deployCommand(plan)} restores what is missing`,
      detail,
    ),
  });
  const publicHosts = Object.values(plan.hosts).filter((host) => hasPublicIpv4(plan, host));
  const hasGateway = Object.values(plan.subnets).some(({ table }) => table === 'public');
  const gatewayFaults = live.gateways.map(({ InternetGatewayId }) => `the VPC has ${InternetGatewayId}`);
  return [
    finding('default routes', routeFaults(manifest, live)),
    finding(
      'public IPv4',
      addressFaults(manifest, live),
      publicHosts.map(({ id }) => id).join(', ') || 'none',
    ),
    ...when(!hasGateway, finding('no internet gateway', gatewayFaults)),
    ...(plan.openshift ? [finding('subnet tags', tagFaults(manifest, live))] : []),
  ];
}

function routeFaults({ plan, subnets }: Manifest, { tables }: LiveNetwork): string[] {
  return Object.values(plan.subnets).flatMap(({ id, table }) => {
    const found = tables.find(({ Associations = [] }) =>
      Associations.some(({ SubnetId }) => SubnetId === get(subnets, id).id),
    );
    if (!found) return [`${id} has no route table`];
    const { Routes = [] } = found;
    const destinations = Routes.map((route) => route.DestinationCidrBlock ?? route.DestinationIpv6CidrBlock);
    const wanted = defaultRoutes(plan, table);
    const isPublic = Routes.some(({ GatewayId }) => GatewayId?.startsWith('igw-'));
    return [
      ...Object.values(INTERNET)
        .filter((range) => destinations.includes(range) !== wanted.includes(range))
        .map((range) => `${id} has ${wanted.includes(range) ? 'no' : 'a'} route to ${range}`),
      ...when(
        isPublic && (table === 'private' || table === 'cluster'),
        `${id} is routed to an internet gateway`,
      ),
    ];
  });
}

function addressFaults({ plan, instances }: Manifest, live: LiveNetwork): string[] {
  const addresses = new Map(
    live.instances.map(({ InstanceId, PublicIpAddress }) => [InstanceId, PublicIpAddress]),
  );
  return Object.values(plan.hosts).flatMap((host) => {
    const address = addresses.get(get(instances, host.id).id);
    return address && !hasPublicIpv4(plan, host) ? [`${host.id} has ${address}`] : [];
  });
}

/** The installer refuses a VPC in which any other subnet lacks such a tag. */
function tagFaults({ plan, subnets, vpcId }: Manifest, live: LiveNetwork): string[] {
  const own = Object.keys(plan.openshift?.subnets ?? {}).map((id) => get(subnets, id).id);
  return live.subnets
    .filter(({ VpcId, SubnetId = '' }) => VpcId === vpcId && !own.includes(SubnetId))
    .filter(({ Tags = [] }) => !Tags.some(({ Key }) => Key?.startsWith('kubernetes.io/cluster/')))
    .map(({ SubnetId }) => `${SubnetId} lacks the tag ${UNMANAGED_TAG}`);
}

function readLiveNetwork({ plan, vpcId, egressVpcId }: Manifest): Promise<LiveNetwork> {
  // Unless MaxResults is given, EC2 answers in one page.
  const inVpc = { Filters: [{ Name: 'vpc-id', Values: [vpcId, egressVpcId].filter(Boolean) }] };
  return withEc2(plan, async (ec2) => {
    const [{ RouteTables = [] }, { InternetGateways = [] }, { Subnets = [] }, { Reservations = [] }] =
      await Promise.all([
        ec2.describeRouteTables(inVpc),
        ec2.describeInternetGateways({ Filters: [{ Name: 'attachment.vpc-id', Values: [vpcId] }] }),
        ec2.describeSubnets(inVpc),
        ec2.describeInstances(inVpc),
      ]);
    const instances = Reservations.flatMap(({ Instances = [] }) => Instances);
    return { tables: RouteTables, gateways: InternetGateways, subnets: Subnets, instances };
  });
}
