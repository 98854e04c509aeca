import type { EC2 } from '@aws-sdk/client-ec2';
import type { ElasticLoadBalancingV2 } from '@aws-sdk/client-elastic-load-balancing-v2';
import type { IAM } from '@aws-sdk/client-iam';
import type { Route53 } from '@aws-sdk/client-route-53';
import type { Route53Resolver } from '@aws-sdk/client-route53resolver';
import { NotYet, poll } from '../../../base/polling';
import { clientSettings } from '../../../clients/aws/client';
import { apiDeadlineMs } from '../../../clients/http/client';
import type { AwsAccess } from '../../../model/stored/aws-access';

export interface Clients {
  readonly region: string;
  readonly ec2: EC2;
  readonly elb: ElasticLoadBalancingV2;
  readonly iam: IAM;
  readonly dns: Route53;
  readonly resolver: Route53Resolver;
}

/** Route 53 takes five calls a second from a whole account. */
const ATTEMPTS = 6;

export async function withClients<T>(access: AwsAccess, work: (aws: Clients) => Promise<T>): Promise<T> {
  const settings = { ...clientSettings(access), maxAttempts: ATTEMPTS };
  const clients = {
    ec2: new (await import('@aws-sdk/client-ec2')).EC2(settings),
    elb: new (await import('@aws-sdk/client-elastic-load-balancing-v2')).ElasticLoadBalancingV2(settings),
    iam: new (await import('@aws-sdk/client-iam')).IAM(settings),
    dns: new (await import('@aws-sdk/client-route-53')).Route53(settings),
    resolver: new (await import('@aws-sdk/client-route53resolver')).Route53Resolver(settings),
  };
  try {
    return await work({ region: access.region, ...clients });
  } finally {
    for (const client of Object.values(clients)) client.destroy();
  }
}

/** For what may go between two calls. */
export function unlessGone<T>(call: Promise<T>): Promise<T | undefined> {
  return call.catch((error: unknown) => {
    if (/NotFound|^NoSuch/.test((error as Error).name)) return undefined;
    throw error;
  });
}

/** AWS goes on listing what is gone, for about an hour. */
export const isLive = (state: string | undefined): boolean =>
  !/^(terminated|deleted|failed|rejected|expired)$/i.test(state ?? '');

/** An instance or an attachment can take several minutes. */
export function untilGone(remains: () => Promise<boolean | undefined>): Promise<void> {
  const waitMs = 5 * apiDeadlineMs();
  return poll(waitMs, async () => {
    if (await unlessGone(remains())) throw new NotYet(`AWS is still deleting it after ${waitMs / 1000} s`);
  });
}

/** Some of EC2's deletions report a failure in a successful answer. */
export function throwUnsuccessful(answer: {
  Unsuccessful?: { Error?: { Code?: string; Message?: string } }[];
}): void {
  const fault = answer.Unsuccessful?.[0]?.Error;
  if (fault) throw Object.assign(new Error(fault.Message), { name: fault.Code });
}
