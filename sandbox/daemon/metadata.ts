import { createHmac, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import type { Instance } from '../aws/cloud';

const LONGEST_TOKEN_SECONDS = 21_600;

type Answer = readonly [status: number, body?: string | Buffer];
interface Tree {
  readonly [name: string]: Tree | string | Buffer | undefined;
}

function treeOf({ id, privateAddress, publicAddress, profileArn, userData, zone }: Instance): Tree {
  const region = zone.slice(0, -1);
  const domain = region === 'us-east-1' ? 'ec2.internal' : `${region}.compute.internal`;
  const hostname = `ip-${privateAddress.replaceAll('.', '-')}.${domain}`;
  const document = { instanceId: id, privateIp: privateAddress, availabilityZone: zone, region };
  return {
    dynamic: { 'instance-identity': { document: JSON.stringify(document) } },
    'meta-data': {
      hostname,
      iam: profileArn && { info: JSON.stringify({ Code: 'Success', InstanceProfileArn: profileArn }) },
      'instance-id': id,
      'local-hostname': hostname,
      'local-ipv4': privateAddress,
      placement: { 'availability-zone': zone, region },
      'public-ipv4': publicAddress,
    },
    'user-data': userData.length > 0 ? userData : undefined,
  };
}

const isTree = (entry: Tree[string]): entry is Tree => typeof entry === 'object' && !Buffer.isBuffer(entry);

function read(entry: Tree[string], [name, ...rest]: readonly string[]): Answer {
  if (name !== undefined)
    return isTree(entry) && Object.hasOwn(entry, name) ? read(entry[name], rest) : [404];
  if (!isTree(entry)) return entry === undefined ? [404] : [200, entry];
  const names = Object.entries(entry).flatMap(([key, child]) =>
    child ? key + (isTree(child) ? '/' : '') : [],
  );
  return [200, names.join('\n')];
}

function answer({ method, url = '', headers }: IncomingMessage, instance: Instance, secret: Buffer): Answer {
  if (!instance.metadata.isEnabled) return [403];
  // A token holds its end, and is good for one instance.
  const tokenUntil = (end: number): string =>
    `${end}.${createHmac('sha256', secret).update(`${instance.id} ${end}`).digest('base64url')}`;

  if (url === '/latest/api/token') {
    if (method !== 'PUT') return [405];
    if ('x-forwarded-for' in headers) return [403];
    const seconds = Number(headers['x-aws-ec2-metadata-token-ttl-seconds']);
    const isValid = Number.isInteger(seconds) && seconds >= 1 && seconds <= LONGEST_TOKEN_SECONDS;
    return isValid ? [200, tokenUntil(Date.now() + seconds * 1000)] : [400];
  }
  if (method !== 'GET' && method !== 'HEAD') return [405];
  const token = headers['x-aws-ec2-metadata-token'];
  const end = parseInt(String(token));
  if (token === undefined ? instance.metadata.needsToken : token !== tokenUntil(end) || end < Date.now())
    return [401];
  const [version = '', ...path] = url.split('/').filter(Boolean);
  return /^(latest|\d{4}-\d\d-\d\d)$/.test(version) ? read(treeOf(instance), path) : [404];
}

/** A stand-in for EC2's instance metadata service. `callerOf` tells the instance by a connection's two addresses. */
export async function startMetadataService(
  port: number,
  address: string,
  callerOf: (source: string, destination: string) => Instance | undefined,
): Promise<Server> {
  const secret = randomBytes(32);
  const server = createServer((request, response) => {
    const instance = callerOf(request.socket.remoteAddress ?? '', request.socket.localAddress ?? '');
    const [status, body] = instance ? answer(request, instance, secret) : [404];
    response.writeHead(status, { 'content-type': 'text/plain' }).end(body);
  });
  await once(server.listen(port, address), 'listening');
  return server;
}
