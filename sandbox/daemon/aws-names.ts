import { once } from 'node:events';
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import { createSecureContext, createServer, type SecureContext } from 'node:tls';
import { AWS_ENDPOINT, AWS_SERVICE_NAME, INTERNET } from '../addresses';
import { issueTls } from './certificates';

/** Serves the API over TLS under AWS's own names. Each gets its certificate when it is first asked for. */
export async function startAwsNames(): Promise<void> {
  const contexts = new Map<string, Promise<SecureContext>>();
  const SNICallback = (name: string, done: (error: Error | null, context?: SecureContext) => void): void => {
    // An endpoint's own name is vpce-1.sts.us-east-1.vpce.amazonaws.com.
    const service = name.replace(/^vpce-\w+\.(.+)\.vpce\./, '$1.');
    if (!AWS_SERVICE_NAME.test(service)) return done(new Error(`No AWS service is called ${name}.`));
    const context = contexts.get(name) ?? issueTls(`aws-${contexts.size}`, [name]).then(createSecureContext);
    contexts.set(name, context);
    context.then((made) => done(null, made), done);
  };
  const { hostname, port } = new URL(AWS_ENDPOINT);
  const server = createServer({ SNICallback }, (client) =>
    pipeline(client, connect(Number(port), hostname), client, () => undefined),
  );
  await once(server.listen(443, INTERNET.awsServices), 'listening');
}
