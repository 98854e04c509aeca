import type { EC2 } from '@aws-sdk/client-ec2';
import type { Route53Resolver } from '@aws-sdk/client-route53resolver';
import { HoplabError, messageOf } from '../../base/errors';
import { type AwsAccess, SESSION_NAME } from '../../model/stored/aws-access';

const REQUEST_TIMEOUT_MS = 30_000;

export interface Credentials {
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken?: string;
  readonly expiration?: Date;
}

export interface ClientSettings {
  readonly region: string;
  readonly credentials?: () => Promise<Credentials>;
  readonly requestHandler: {
    readonly connectionTimeout: number;
    readonly requestTimeout: number;
    readonly throwOnRequestTimeout: boolean;
  };
}

/**
 * For any client of the AWS SDK, which then finds the credentials that Terraform would use.
 * Load the client itself with `await import`: it takes longer than all the rest of hoplab.
 */
export function clientSettings({ region, role }: AwsAccess): ClientSettings {
  // Its notice about Node.js concerns later versions than the locked one.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
  return {
    region,
    ...(role && { credentials: () => assume(role, region) }),
    requestHandler: {
      connectionTimeout: REQUEST_TIMEOUT_MS,
      requestTimeout: REQUEST_TIMEOUT_MS,
      throwOnRequestTimeout: true,
    },
  };
}

/** Closes a client after the work, since each keeps its connections open. */
export async function using<Client extends { destroy(): void }, T>(
  client: Client,
  work: (client: Client) => Promise<T>,
): Promise<T> {
  try {
    return await work(client);
  } finally {
    client.destroy();
  }
}

export async function withEc2<T>(access: AwsAccess, work: (ec2: EC2) => Promise<T>): Promise<T> {
  const settings = clientSettings(access);
  return using(new (await import('@aws-sdk/client-ec2')).EC2(settings), work);
}

export async function withResolver<T>(
  access: AwsAccess,
  work: (resolver: Route53Resolver) => Promise<T>,
): Promise<T> {
  const settings = clientSettings(access);
  return using(new (await import('@aws-sdk/client-route53resolver')).Route53Resolver(settings), work);
}

/** The SDK calls this again when they run out. */
async function assume(RoleArn: string, region: string): Promise<Credentials> {
  const { fromTemporaryCredentials } = await import('@aws-sdk/credential-providers');
  const params = { RoleArn, RoleSessionName: SESSION_NAME };
  return fromTemporaryCredentials({ params, clientConfig: clientSettings({ region }) })().catch(
    (error: unknown) => {
      throw new HoplabError(`Cannot assume ${RoleArn}: ${messageOf(error)}`);
    },
  );
}
