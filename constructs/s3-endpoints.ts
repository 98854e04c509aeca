import { VpcEndpoint } from '@cdktf/provider-aws/lib/vpc-endpoint';
import { Construct } from 'constructs';
import { get } from '../lib/base/records';
import { partitionOf } from '../lib/model/plan/partition';
import { addBlock } from './hcl';
import type { WithNetwork } from './private-vpc';
import type { WithPlan } from './props';
import type { WithRouting } from './routing';
import { tagsOf } from './tags';

export type S3EndpointsProps = WithPlan & WithNetwork & WithRouting;

/** Gateway endpoints bypass squid, so each has a policy: named buckets for tenants, the account's own for OpenShift. */
export class S3Endpoints extends Construct {
  readonly prefixListId: string;

  constructor(
    scope: Construct,
    id: string,
    private readonly props: S3EndpointsProps,
  ) {
    super(scope, id);
    const { plan, network } = props;
    const buckets = plan.s3Buckets
      .flatMap((bucket) => [bucket, `${bucket}/*`])
      .map((name) => `arn:${partitionOf(plan.region)}:s3:::${name}`);
    const listed =
      buckets.length > 0 ? { Effect: 'Allow', Resource: buckets } : { Effect: 'Deny', Resource: '*' };
    this.prefixListId = this.addEndpoint('s3', 'private', listed).prefixListId;
    if (!plan.openshift) return;
    // The installer and the cluster make buckets, with names that nobody knows before.
    const Condition = { StringEquals: { 'aws:ResourceAccount': network.vpc.ownerId } };
    // In its own region, quay.io sends downloads to its bucket by a name that leads to the endpoint.
    const quay = { Effect: 'Allow', Action: 's3:GetObject', Resource: 'arn:aws:s3:::quayio-production-s3/*' };
    this.addEndpoint(
      'openshift_s3',
      'cluster',
      { Effect: 'Allow', Resource: '*', Condition },
      ...(plan.proxy ? [quay] : []),
    );
  }

  private addEndpoint(id: string, table: string, ...statements: object[]): VpcEndpoint {
    const { plan, network, routing } = this.props;
    return addBlock(VpcEndpoint, this, id, {
      vpcId: network.vpc.id,
      serviceName: `com.amazonaws.${plan.region}.s3`,
      vpcEndpointType: 'Gateway',
      routeTableIds: [get(routing.tables, table).id],
      policy: JSON.stringify({
        Version: '2012-10-17',
        Statement: statements.map((own) => ({ Principal: '*', Action: 's3:*', ...own })),
      }),
      tags: tagsOf(plan, { id }),
    });
  }
}
