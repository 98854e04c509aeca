/** The plugin signs its channel, and resumes a session each hour, with credentials that it finds by itself. */
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { devNull } from 'node:os';
import { messageOf } from '../../../base/errors';
import type { AwsAccess } from '../../../model/stored/aws-access';
import { assume } from '../../aws/client';

/** What the plugin would prefer to the role. */
const OTHER_SOURCES =
  /^AWS_(ACCESS_KEY|SECRET|SESSION_TOKEN|(DEFAULT_)?PROFILE|ROLE_|WEB_IDENTITY|CONTAINER_)/;
const servers = new Map<string, Promise<NodeJS.ProcessEnv>>();

/** The plugin's variables. With `aws.role`, they lead it to that role and to nothing else. */
export async function pluginEnv({ region, role }: AwsAccess): Promise<NodeJS.ProcessEnv> {
  if (!role) return process.env;
  if (!servers.has(role)) servers.set(role, serve(role, region));
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !OTHER_SOURCES.test(name))),
    AWS_CONFIG_FILE: devNull,
    AWS_SHARED_CREDENTIALS_FILE: devNull,
    ...(await servers.get(role)),
  };
}

/** Speaks ECS's protocol on loopback, so the plugin gets new credentials when they run out, and none is written down. */
async function serve(role: string, region: string): Promise<NodeJS.ProcessEnv> {
  const token = randomUUID();
  const server = createServer(({ headers }, response) => {
    response.setHeader('connection', 'close');
    if (headers.authorization !== token) return void response.writeHead(401).end();
    assume(role, region).then(
      ({ accessKeyId, secretAccessKey, sessionToken: Token, expiration: Expiration }) =>
        response.end(
          JSON.stringify({ AccessKeyId: accessKeyId, SecretAccessKey: secretAccessKey, Token, Expiration }),
        ),
      (error: unknown) => response.writeHead(500).end(JSON.stringify({ message: messageOf(error) })),
    );
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return {
    AWS_CONTAINER_CREDENTIALS_FULL_URI: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    AWS_CONTAINER_AUTHORIZATION_TOKEN: token,
  };
}
