import * as ec2 from '@aws-sdk/client-ec2';
import { CLIENT_SETTINGS } from './client-settings';
import type { Cloud, Instance, Permission, Route, Vpc } from './cloud';
import type { PrivateZone } from './read-zones';

type BootMaterial = Pick<Instance, 'image' | 'userData'>;

/** A region's resources, as the API lists them. */
interface Listing {
  readonly instances: ec2.Instance[];
  readonly groups: ec2.SecurityGroup[];
  readonly prefixLists: ec2.PrefixList[];
  readonly subnets: ec2.Subnet[];
  readonly routeTables: ec2.RouteTable[];
  readonly gateways: ec2.InternetGateway[];
}

function isMember(instance: ec2.Instance, groupId?: string): boolean {
  return (instance.SecurityGroups ?? []).some((group) => group.GroupId === groupId);
}

function toPermission(rule: ec2.IpPermission, listing: Listing): Permission {
  const members = (rule.UserIdGroupPairs ?? []).flatMap((pair) =>
    listing.instances.filter((instance) => isMember(instance, pair.GroupId)),
  );
  const lists = listing.prefixLists.filter((list) =>
    rule.PrefixListIds?.some((entry) => entry.PrefixListId === list.PrefixListId),
  );
  return {
    protocol: rule.IpProtocol ?? '-1',
    fromPort: rule.FromPort,
    toPort: rule.ToPort,
    peers: [
      ...(rule.IpRanges ?? []).flatMap((range) => range.CidrIp ?? []),
      ...members.flatMap((member) => member.PrivateIpAddress ?? []),
      ...lists.flatMap((list) => list.Cidrs ?? []).filter((cidr) => !cidr.includes(':')),
    ],
  };
}

function routesOf({ VpcId, SubnetId }: ec2.Instance, listing: Listing): Route[] {
  const tables = listing.routeTables.filter((table) => table.VpcId === VpcId);
  const table =
    tables.find((each) => each.Associations?.some((link) => link.SubnetId === SubnetId)) ??
    tables.find((each) => each.Associations?.some((link) => link.Main));
  const gateway = listing.gateways.find((each) => each.Attachments?.some((link) => link.VpcId === VpcId));
  return (table?.Routes ?? []).flatMap(({ DestinationCidrBlock: destination, GatewayId }) =>
    destination ? { destination, toInternet: !!gateway && GatewayId === gateway.InternetGatewayId } : [],
  );
}

/** Reads one region of the EC2 API. */
export class RegionReader {
  private readonly client: ec2.EC2Client;
  private readonly bootMaterial = new Map<string, BootMaterial>();

  constructor(region: string) {
    this.client = new ec2.EC2Client({ ...CLIENT_SETTINGS, region });
  }

  async read(zones: readonly PrivateZone[]): Promise<Cloud> {
    const live = await this.liveInstances();
    if (live.length === 0) return { instances: [], vpcs: [] };
    const listing = await this.list(live);
    const instances: Instance[] = [];
    for (const instance of live) {
      const subnetCidr = listing.subnets.find((subnet) => subnet.SubnetId === instance.SubnetId)?.CidrBlock;
      if (subnetCidr) instances.push(await this.toInstance(instance, subnetCidr, listing));
    }
    const { Vpcs = [] } = await this.client.send(new ec2.DescribeVpcsCommand());
    const inUse = Vpcs.filter((vpc) => instances.some((instance) => instance.vpcId === vpc.VpcId));
    return { instances, vpcs: await Promise.all(inUse.map((vpc) => this.toVpc(vpc, zones))) };
  }

  private async liveInstances(): Promise<ec2.Instance[]> {
    const Filters = [{ Name: 'instance-state-name', Values: ['running', 'stopped'] }];
    const instances: ec2.Instance[] = [];
    for await (const page of ec2.paginateDescribeInstances({ client: this.client }, { Filters })) {
      instances.push(...(page.Reservations ?? []).flatMap((reservation) => reservation.Instances ?? []));
    }
    return instances;
  }

  private async list(instances: ec2.Instance[]): Promise<Listing> {
    const { client } = this;
    return {
      instances,
      groups: (await client.send(new ec2.DescribeSecurityGroupsCommand())).SecurityGroups ?? [],
      prefixLists: (await client.send(new ec2.DescribePrefixListsCommand())).PrefixLists ?? [],
      subnets: (await client.send(new ec2.DescribeSubnetsCommand())).Subnets ?? [],
      routeTables: (await client.send(new ec2.DescribeRouteTablesCommand())).RouteTables ?? [],
      gateways: (await client.send(new ec2.DescribeInternetGatewaysCommand())).InternetGateways ?? [],
    };
  }

  private async toInstance(instance: ec2.Instance, subnetCidr: string, listing: Listing): Promise<Instance> {
    const groups = listing.groups.filter((group) => isMember(instance, group.GroupId));
    const permissions = (side: 'IpPermissions' | 'IpPermissionsEgress'): Permission[] =>
      groups.flatMap((group) => group[side] ?? []).map((rule) => toPermission(rule, listing));
    return {
      id: instance.InstanceId ?? '',
      name: instance.Tags?.find((tag) => tag.Key === 'Name')?.Value,
      state: instance.State?.Name ?? '',
      launched: instance.LaunchTime?.toISOString() ?? '',
      ...(await this.readBootMaterial(instance)),
      vpcId: instance.VpcId ?? '',
      subnetCidr,
      privateAddress: instance.PrivateIpAddress ?? '',
      publicAddress: instance.PublicIpAddress || undefined,
      ingress: permissions('IpPermissions'),
      egress: permissions('IpPermissionsEgress'),
      routes: routesOf(instance, listing),
    };
  }

  /** Read once per instance: only its first boot uses them. */
  private async readBootMaterial({ InstanceId = '', ImageId = '' }: ec2.Instance): Promise<BootMaterial> {
    const known = this.bootMaterial.get(InstanceId);
    if (known) return known;
    const { UserData } = await this.client.send(
      new ec2.DescribeInstanceAttributeCommand({ InstanceId, Attribute: 'userData' }),
    );
    const { Images = [] } = await this.client.send(
      new ec2.DescribeImagesCommand({ Filters: [{ Name: 'image-id', Values: [ImageId] }] }),
    );
    const material = {
      image: { name: Images[0]?.Name ?? ImageId, architecture: Images[0]?.Architecture ?? 'unknown' },
      userData: Buffer.from(UserData?.Value ?? '', 'base64'),
    };
    this.bootMaterial.set(InstanceId, material);
    return material;
  }

  private async toVpc({ VpcId = '', CidrBlock = '' }: ec2.Vpc, zones: readonly PrivateZone[]): Promise<Vpc> {
    const read = (Attribute: ec2.VpcAttributeName): Promise<ec2.DescribeVpcAttributeResult> =>
      this.client.send(new ec2.DescribeVpcAttributeCommand({ VpcId, Attribute }));
    const { EnableDnsSupport } = await read('enableDnsSupport');
    const { EnableDnsHostnames } = await read('enableDnsHostnames');
    return {
      id: VpcId,
      cidr: CidrBlock,
      hasResolver: EnableDnsSupport?.Value === true,
      // AWS answers from private zones only where both attributes are on.
      zones: EnableDnsHostnames?.Value ? zones.filter((zone) => zone.vpcIds.includes(VpcId)) : [],
    };
  }
}
