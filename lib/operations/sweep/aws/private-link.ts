import type { VpcEndpoint } from '@aws-sdk/client-ec2';
import { itemsOf } from '../../../clients/aws/listing';
import { PROXY_PORT, SERVICE_PROXY_PORTS } from '../../../model/plan/ports';
import { BALANCER_PREFIX } from '../../../model/stored/resource-names';
import { type Clients, isLive, throwUnsuccessful, unlessGone, untilGone } from './calls';
import { type Resource, type Tags, tagsFromList, type UntaggedPart } from './resource';

export async function endpoints({ ec2 }: Clients): Promise<Resource[]> {
  const list = (VpcEndpointIds?: string[]): Promise<VpcEndpoint[]> =>
    itemsOf(ec2.paginateDescribeVpcEndpoints({ VpcEndpointIds }), (page) =>
      page.VpcEndpoints?.filter(({ State }) => State?.toLowerCase() !== 'deleted'),
    );
  return (await list()).map(({ VpcEndpointId: id = '', CreationTimestamp, Tags }) => ({
    kind: 'endpoint',
    id,
    tags: tagsFromList(Tags),
    madeAt: CreationTimestamp,
    remove: async () => {
      throwUnsuccessful(await ec2.deleteVpcEndpoints({ VpcEndpointIds: [id] }));
      await untilGone(async () => (await list([id])).length > 0);
    },
  }));
}

export async function endpointServices({ ec2 }: Clients): Promise<Resource[]> {
  const found = await itemsOf(ec2.paginateDescribeVpcEndpointServiceConfigurations(), (page) =>
    page.ServiceConfigurations?.filter(({ ServiceState }) => isLive(ServiceState)),
  );
  return found.map(({ ServiceId: id = '', Tags }) => ({
    kind: 'endpoint service',
    id,
    tags: tagsFromList(Tags),
    remove: async () =>
      throwUnsuccessful(await ec2.deleteVpcEndpointServiceConfigurations({ ServiceIds: [id] })),
  }));
}

export async function balancers(aws: Clients): Promise<Resource[]> {
  const found = await itemsOf(aws.elb.paginateDescribeLoadBalancers(), (page) =>
    page.LoadBalancers?.filter(({ LoadBalancerName }) => LoadBalancerName?.startsWith(BALANCER_PREFIX)),
  );
  return Promise.all(
    found.map(async ({ LoadBalancerArn: id = '' }): Promise<Resource> => ({
      kind: 'load balancer',
      id,
      tags: await tagsAt(aws, id),
      parts: () => listeners(aws, id),
      remove: () => aws.elb.deleteLoadBalancer({ LoadBalancerArn: id }),
    })),
  );
}

export async function targetGroups(aws: Clients): Promise<Resource[]> {
  const found = await itemsOf(aws.elb.paginateDescribeTargetGroups(), (page) =>
    page.TargetGroups?.filter(({ TargetGroupName }) => TargetGroupName?.startsWith(BALANCER_PREFIX)),
  );
  return Promise.all(
    found.map(async ({ TargetGroupArn: id = '' }): Promise<Resource> => ({
      kind: 'target group',
      id,
      tags: await tagsAt(aws, id),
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

async function tagsAt({ elb }: Clients, arn: string): Promise<Tags> {
  return tagsFromList(
    (await unlessGone(elb.describeTags({ ResourceArns: [arn] })))?.TagDescriptions?.[0]?.Tags,
  );
}
