import type { VpcEndpoint } from '@aws-sdk/client-ec2';
import { itemsOf } from '../../../clients/aws/listing';
import { PROXY_PORT, SERVICE_PROXY_PORTS } from '../../../model/plan/ports';
import { BALANCER_PREFIX } from '../../../model/stored/resource-names';
import { type Clients, isLive, throwUnsuccessful, unlessGone, untilGone } from './calls';
import type { Listed, Listings, UntaggedPart } from './resource';

const isHoplabs = (name = ''): boolean => name.startsWith(BALANCER_PREFIX);

export const privateLink = ({ ec2, elb }: Clients): Listings => ({
  endpoint: endpoints(ec2),
  'endpoint service': itemsOf(ec2.paginateDescribeVpcEndpointServiceConfigurations(), (page) =>
    page.ServiceConfigurations?.filter(({ ServiceState }) => isLive(ServiceState)).map(
      ({ ServiceId: id = '', Tags }) => ({
        id,
        Tags,
        remove: () =>
          ec2.deleteVpcEndpointServiceConfigurations({ ServiceIds: [id] }).then(throwUnsuccessful),
      }),
    ),
  ),
  'load balancer': itemsOf(elb.paginateDescribeLoadBalancers(), (page) =>
    page.LoadBalancers?.filter((each) => isHoplabs(each.LoadBalancerName)).map(
      ({ LoadBalancerArn: id = '' }) => ({
        id,
        parts: () => listeners(elb, id),
        remove: () => elb.deleteLoadBalancer({ LoadBalancerArn: id }),
      }),
    ),
  ).then((found) => withTags(elb, found)),
  'target group': itemsOf(elb.paginateDescribeTargetGroups(), (page) =>
    page.TargetGroups?.filter((each) => isHoplabs(each.TargetGroupName)).map(
      ({ TargetGroupArn: id = '' }) => ({
        id,
        remove: () => elb.deleteTargetGroup({ TargetGroupArn: id }),
      }),
    ),
  ).then((found) => withTags(elb, found)),
});

async function endpoints(ec2: Clients['ec2']): Promise<Listed[]> {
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

async function listeners(elb: Clients['elb'], LoadBalancerArn: string): Promise<UntaggedPart[]> {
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

function withTags(elb: Clients['elb'], found: readonly Listed[]): Promise<Listed[]> {
  return Promise.all(
    found.map(async (each) => {
      const answer = await unlessGone(elb.describeTags({ ResourceArns: [each.id] }));
      return { ...each, Tags: answer?.TagDescriptions?.[0]?.Tags };
    }),
  );
}
