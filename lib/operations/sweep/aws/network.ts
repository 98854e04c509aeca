import type { Filter } from '@aws-sdk/client-ec2';
import { itemsOf } from '../../../clients/aws/listing';
import type { Clients } from './calls';
import { ruleAssociations } from './resolver';
import { type Resource, tagsFromList } from './resource';

export async function vpcs(aws: Clients, Filters: Filter[]): Promise<Resource[]> {
  const found = await itemsOf(aws.ec2.paginateDescribeVpcs({ Filters }), (page) => page.Vpcs);
  return found.map(({ VpcId: id = '', Tags }) => ({
    kind: 'VPC',
    id,
    tags: tagsFromList(Tags),
    parts: (lab) => ruleAssociations(aws, id, lab),
    remove: () => aws.ec2.deleteVpc({ VpcId: id }),
  }));
}

export async function subnets({ ec2 }: Clients, Filters: Filter[]): Promise<Resource[]> {
  const found = await itemsOf(ec2.paginateDescribeSubnets({ Filters }), (page) => page.Subnets);
  return found.map(({ SubnetId: id = '', Tags }) => ({
    kind: 'subnet',
    id,
    tags: tagsFromList(Tags),
    remove: () => ec2.deleteSubnet({ SubnetId: id }),
  }));
}

export async function groups({ ec2 }: Clients, Filters: Filter[]): Promise<Resource[]> {
  const found = await itemsOf(ec2.paginateDescribeSecurityGroups({ Filters }), (page) => page.SecurityGroups);
  return found.map(({ GroupId: id = '', GroupName, Tags }) => ({
    kind: 'security group',
    id,
    tags: tagsFromList(Tags),
    isIncidental: GroupName === 'default',
    remove: () => ec2.deleteSecurityGroup({ GroupId: id }),
  }));
}

export async function gateways({ ec2 }: Clients, Filters: Filter[]): Promise<Resource[]> {
  const found = await itemsOf(
    ec2.paginateDescribeInternetGateways({ Filters }),
    (page) => page.InternetGateways,
  );
  return found.map(({ InternetGatewayId: id = '', Attachments = [], Tags }) => ({
    kind: 'internet gateway',
    id,
    tags: tagsFromList(Tags),
    remove: async () => {
      for (const { VpcId } of Attachments) {
        await ec2.detachInternetGateway({ InternetGatewayId: id, VpcId }).catch((error: unknown) => {
          if ((error as Error).name !== 'Gateway.NotAttached') throw error;
        });
      }
      await ec2.deleteInternetGateway({ InternetGatewayId: id });
    },
  }));
}

export async function egressGateways({ ec2 }: Clients): Promise<Resource[]> {
  const found = await itemsOf(
    ec2.paginateDescribeEgressOnlyInternetGateways(),
    (page) => page.EgressOnlyInternetGateways,
  );
  return found.map(({ EgressOnlyInternetGatewayId: id = '', Tags }) => ({
    kind: 'egress-only gateway',
    id,
    tags: tagsFromList(Tags),
    remove: () => ec2.deleteEgressOnlyInternetGateway({ EgressOnlyInternetGatewayId: id }),
  }));
}
