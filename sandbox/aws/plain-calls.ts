import { HoplabError } from '../../lib/base/errors';
import { AWS_ENDPOINT } from '../addresses';
import { OWN_CREDENTIALS } from './client-settings';

// A few calls that the daemon makes by hand. moto checks no signature, so they need no SDK.

async function post(service: string, region: string, headers: object, body: string): Promise<unknown> {
  const scope = `${OWN_CREDENTIALS.accessKeyId}/20000101/${region}/${service}/aws4_request`;
  const response = await fetch(AWS_ENDPOINT, {
    method: 'POST',
    headers: {
      authorization: `AWS4-HMAC-SHA256 Credential=${scope}, SignedHeaders=host, Signature=0`,
      ...headers,
    },
    body,
    signal: AbortSignal.timeout(30_000),
  });
  if (!response.ok) throw new HoplabError(`${service} answered ${response.status}: ${await response.text()}`);
  return response.json();
}

export async function askBalancing<T>(region: string, Action: string, input: object = {}): Promise<T> {
  const query = new URLSearchParams({ Action, Version: '2015-12-01', ContentType: 'JSON', ...input });
  const headers = { 'content-type': 'application/x-www-form-urlencoded' };
  const reply = await post('elasticloadbalancing', region, headers, query.toString());
  return (reply as Record<string, Record<string, T>>)[`${Action}Response`]?.[`${Action}Result`] as T;
}

export async function askResolver<T>(region: string, action: string, input: object = {}): Promise<T> {
  const headers = {
    'content-type': 'application/x-amz-json-1.1',
    'x-amz-target': `Route53Resolver.${action}`,
  };
  return (await post('route53resolver', region, headers, JSON.stringify({ MaxResults: 100, ...input }))) as T;
}
