import { existsSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import type { Cluster } from '@kubernetes/client-node';
import { pick } from 'es-toolkit';
import { HoplabError } from '../../base/errors';
import { holdSecret } from '../../base/secrets';
import { attemptMs } from '../http/client';
import { type Answer, type Call, httpsSender } from '../http/send';

export interface KubeContext {
  readonly cluster: Cluster;
  readonly user?: string;
  /** Signs in, and returns the way to make one call. `proxy` is as in `Transport`. */
  readonly connect: (proxy?: string) => Promise<(path: string, call: Call) => Promise<Answer>>;
}

/** The library reads the kubeconfig and signs in. Its own calls have no deadline. */
export async function readContext(
  wanted: string | undefined,
  paths: readonly string[],
): Promise<KubeContext> {
  const { KubeConfig } = await import('@kubernetes/client-node');
  // Not `loadFromDefault`, which refuses a name that two files share and falls back to localhost.
  const files = paths.filter(existsSync).map((path) => {
    const file = new KubeConfig();
    try {
      file.loadFromFile(path, { onInvalidEntry: 'filter' });
    } catch {
      // The parser's message would quote the file, which holds tokens.
      throw new HoplabError(`${path} cannot be read as a kubeconfig.\n  Remedy: mend it, or set KUBECONFIG`);
    }
    return file;
  });
  const config = new KubeConfig();
  config.loadFromOptions({
    clusters: files.flatMap(({ clusters }) => clusters),
    users: files.flatMap(({ users }) => users),
    contexts: files.flatMap(({ contexts }) => contexts),
    currentContext: wanted ?? files.map(({ currentContext }) => currentContext).find(Boolean) ?? '',
  });
  const [cluster, user] = [config.getCurrentCluster(), config.getCurrentUser()];
  if (!cluster) {
    throw new HoplabError(
      `No kubeconfig has ${wanted ? `the context "${wanted}"` : 'a current context'}.\n` +
        '  Remedy: set KUBECONFIG, log in to the cluster, or mend cluster.context',
    );
  }
  const server = cluster.server.replace(/\/+$/, '');
  const connect: KubeContext['connect'] = async (proxy) => {
    const options: RequestOptions = { headers: {} };
    await config.applyToHTTPSOptions(options);
    const credentials = options.headers as Record<string, string>;
    if (options.auth) credentials.Authorization ??= `Basic ${Buffer.from(options.auth).toString('base64')}`;
    holdSecret(credentials.Authorization?.replace(/^\w+ /, ''));
    holdSecret(user?.password);
    const tls = pick(options, ['ca', 'cert', 'key', 'servername', 'rejectUnauthorized']);
    const send = httpsSender({ tls, proxy }, attemptMs());
    return (path, call) => send(server + path, { ...call, headers: { ...credentials, ...call.headers } });
  };
  return { cluster, user: user?.name, connect };
}
