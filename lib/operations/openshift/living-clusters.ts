import type { EC2, Tag } from '@aws-sdk/client-ec2';
import { uniq } from 'es-toolkit';
import { HoplabError, messageOf } from '../../base/errors';
import { withEc2 } from '../../clients/aws/client';
import { itemsOf, liveInstances } from '../../clients/aws/listing';
import type { LabVpc } from '../../model/stored/lab-vpc';

/** What a cluster has left in a VPC. */
export interface ClusterTrace {
  readonly infraId: string;
  /** The ids of what it made. */
  readonly owned: readonly string[];
  /** The ids of the lab's subnets that it has tagged. */
  readonly shared: readonly string[];
}

interface Tagged {
  readonly id?: string;
  readonly tags?: readonly Tag[];
}

/** The second is Cluster API's, which the installer runs from 4.16. */
const CLUSTER_TAG = /^(?:kubernetes\.io|sigs\.k8s\.io\/cluster-api-provider-aws)\/cluster\/(.+)$/;
const RESOURCES_SHOWN = 5;

/** Terraform would remove the installer's host and the proxy, then wait in vain for the subnets to empty. */
export async function refuseWhileClusterLives(vpc: LabVpc): Promise<void> {
  const living = (await findClusters(vpc)).filter(({ owned }) => owned.length > 0);
  if (living.length === 0) return;
  const lines = living.map(({ infraId, owned }) => {
    const more = owned.length > RESOURCES_SHOWN ? ` and ${owned.length - RESOURCES_SHOWN} more` : '';
    return `The cluster ${infraId} still lives in ${vpc.vpcId}: ${owned.slice(0, RESOURCES_SHOWN).join(', ')}${more}.`;
  });
  throw new HoplabError([...lines, `Remove it first: npx hoplab openshift uninstall ${vpc.lab}`].join('\n'));
}

export async function findClusters(vpc: LabVpc): Promise<ClusterTrace[]> {
  const { vpcId } = vpc;
  const resources = await withEc2(vpc, (ec2) => resourcesIn(ec2, vpcId)).catch((error: unknown) => {
    throw new HoplabError(
      `Cannot tell whether a cluster lives in ${vpcId}: ${messageOf(error)}\n` +
        'Check your AWS credentials and your connection, then run this again.',
    );
  });
  const marks = resources.flatMap(({ id = '', tags = [] }) =>
    tags.flatMap(({ Key = '', Value }) => {
      const infraId = CLUSTER_TAG.exec(Key)?.[1];
      return infraId && (Value === 'owned' || Value === 'shared') ? [{ id, infraId, use: Value }] : [];
    }),
  );
  return uniq(marks.map(({ infraId }) => infraId)).map((infraId) => {
    const idsOf = (use: string): string[] =>
      uniq(marks.filter((mark) => mark.infraId === infraId && mark.use === use).map(({ id }) => id));
    return { infraId, owned: idsOf('owned'), shared: idsOf('shared') };
  });
}

async function resourcesIn(ec2: EC2, vpcId: string): Promise<Tagged[]> {
  const Filters = [{ Name: 'vpc-id', Values: [vpcId] }];
  const lists = await Promise.all([
    liveInstances(ec2, { Filters }).then((found) =>
      found.map((item) => ({ id: item.InstanceId, tags: item.Tags })),
    ),
    itemsOf(ec2.paginateDescribeSecurityGroups({ Filters }), (page) =>
      page.SecurityGroups?.map(({ GroupId, Tags }) => ({ id: GroupId, tags: Tags })),
    ),
    itemsOf(ec2.paginateDescribeNetworkInterfaces({ Filters }), (page) =>
      page.NetworkInterfaces?.map((item) => ({ id: item.NetworkInterfaceId, tags: item.TagSet })),
    ),
    itemsOf(ec2.paginateDescribeSubnets({ Filters }), (page) =>
      page.Subnets?.map(({ SubnetId, Tags }) => ({ id: SubnetId, tags: Tags })),
    ),
  ]);
  return lists.flat();
}
