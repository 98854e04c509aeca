import type { Filter } from '@aws-sdk/client-ec2';
import { except } from '../../../clients/aws/client';
import { itemsOf } from '../../../clients/aws/listing';
import type { Clients } from './calls';
import { ruleAssociations } from './resolver';
import type { Listings } from './resource';

export const network = ({ ec2, resolver }: Clients, Filters: Filter[]): Listings => ({
  VPC: itemsOf(ec2.paginateDescribeVpcs({ Filters }), (page) =>
    page.Vpcs?.map(({ VpcId: id = '', Tags }) => ({
      id,
      Tags,
      parts: (lab) => ruleAssociations(resolver, id, lab),
      remove: () => ec2.deleteVpc({ VpcId: id }),
    })),
  ),
  subnet: itemsOf(ec2.paginateDescribeSubnets({ Filters }), (page) =>
    page.Subnets?.map(({ SubnetId: id = '', Tags }) => ({
      id,
      Tags,
      remove: () => ec2.deleteSubnet({ SubnetId: id }),
    })),
  ),
  'security group': itemsOf(ec2.paginateDescribeSecurityGroups({ Filters }), (page) =>
    page.SecurityGroups?.map(({ GroupId: id = '', GroupName, Tags }) => ({
      id,
      Tags,
      isIncidental: GroupName === 'default',
      remove: () => ec2.deleteSecurityGroup({ GroupId: id }),
    })),
  ),
  'internet gateway': itemsOf(ec2.paginateDescribeInternetGateways({ Filters }), (page) =>
    page.InternetGateways?.map(({ InternetGatewayId: id = '', Attachments = [], Tags }) => ({
      id,
      Tags,
      remove: async () => {
        for (const { VpcId } of Attachments)
          await ec2
            .detachInternetGateway({ InternetGatewayId: id, VpcId })
            .catch(except('Gateway.NotAttached'));
        await ec2.deleteInternetGateway({ InternetGatewayId: id });
      },
    })),
  ),
  'egress-only gateway': itemsOf(ec2.paginateDescribeEgressOnlyInternetGateways(), (page) =>
    page.EgressOnlyInternetGateways?.map(({ EgressOnlyInternetGatewayId: id = '', Tags }) => ({
      id,
      Tags,
      remove: () => ec2.deleteEgressOnlyInternetGateway({ EgressOnlyInternetGatewayId: id }),
    })),
  ),
});
