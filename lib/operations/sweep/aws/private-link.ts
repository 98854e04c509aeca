import type { VpcEndpoint } from '@aws-sdk/client-ec2';
import { itemsOf } from '../../../clients/aws/listing';
import { PROXY_PORT, SERVICE_PROXY_PORTS } from '../../../model/plan/ports';
import { BALANCER_PREFIX } from '../../../model/stored/resource-names';
import { type Clients, isLive, throwUnsuccessful, unlessGone, untilGone } from './calls';
import type { Listed, Listings, Tags, UntaggedPart } from './resource';

export const privateLink = (aws: Clients): Listings => ({
  endpoint: endpoints(aws),
  'endpoint service': endpointServices(aws),
  'load balancer': balancers(aws),
  'target group': targetGroups(aws),
});

async function endpoints({ ec2 }: Clients): Promise<Listed[]> {
  const list = (VpcEndpointIds?: string[]): Promise<VpcEndpoint[]> =>
    itemsOf(ec2.paginateDescribeVpcEndpoints({ VpcEndpointIds }), (page) =>
      page.VpcEndpoints?.filter(({ State }) => State?.toLowerCase() !== 'deleted'),
    );
  return (await list()).map(({ VpcEndpointId: id = '', CreationTimestamp, Tags }) => ({
    id,
    Tags,
    madeAt: CreationTimestamp,
    remove: async () => {
      throwUnsuccessful(await ec2.deleteVpcEndpoints({ VpcEndpointIds: [id] }));
      await untilGone(async () => (await list([id])).length > 0);
    },
  }));
}

async function endpointServices({ ec2 }: Clients): Promise<Listed[]> {
  const found = await itemsOf(ec2.paginateDescribeVpcEndpointServiceConfigurations(), (page) =>
    page.ServiceConfigurations?.filter(({ ServiceState }) => isLive(ServiceState)),
  );
  return found.map(({ ServiceId: id = '', Tags }) => ({
    id,
    Tags,
    remove: async () =>
      throwUnsuccessful(await ec2.deleteVpcEndpointServiceConfigurations({ ServiceIds: [id] })),
  }));
}

async function balancers(aws: Clients): Promise<Listed[]> {
  const found = await itemsOf(aws.elb.paginateDescribeLoadBalancers(), (page) =>
    page.LoadBalancers?.filter(({ LoadBalancerName }) => LoadBalancerName?.startsWith(BALANCER_PREFIX)),
  );
  return Promise.all(
    found.map(async ({ LoadBalancerArn: id = '' }): Promise<Listed> => ({
      id,
      Tags: await tagsAt(aws, id),
      parts: () => listeners(aws, id),
      remove: () => aws.elb.deleteLoadBalancer({ LoadBalancerArn: id }),
    })),
  );
}

async function targetGroups(aws: Clients): Promise<Listed[]> {
  const found = await itemsOf(aws.elb.paginateDescribeTargetGroups(), (page) =>
    page.TargetGroups?.filter(({ TargetGroupName }) => TargetGroupName?.startsWith(BALANCER_PREFIX)),
  );
  return Promise.all(
    found.map(async ({ TargetGroupArn: id = '' }): Promise<Listed> => ({
      id,
      Tags: await tagsAt(aws, id),
      remove: () => aws.elb.deleteTargetGroup({ TargetGroupArn: id }),
    })),
  );
}

async function listeners({ elb }: Clients, LoadBalancerArn: string): Promise<UntaggedPart[]> {
  const found = await itemsOf(elb.paginateDescribeListeners({ LoadBalancerArn }), (page) =>
    page.Listeners?.filter(({ Port = 0 }) =>
      [PROXY_PORT, ...Object.values(SERVICE_PROXY_PORTS)].includes(Port),
    ),
  );
  return found.map(({ ListenerArn: id = '' }) => ({
    kind: 'listener',
    id,
    remove: () => elb.deleteListener({ ListenerArn: id }),
  }));
}

async function tagsAt({ elb }: Clients, arn: string): Promise<Listed['Tags']> {
  return (await unlessGone(elb.describeTags({ ResourceArns: [arn] })))?.TagDescriptions?.[0]?.Tags;
}
