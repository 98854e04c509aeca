import { once } from 'node:events';
import { existsSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { request, type RequestOptions } from 'node:https';
import { text } from 'node:stream/consumers';
import { HoplabError, messageOf } from '../../base/errors';
import { holdSecret } from '../../base/secrets';
import { kubeconfigPaths } from '../../model/steps/kubeconfig-paths';
import { apiDeadlineMs, jsonIn } from '../http/client';

/** Nothing for a 404. A PATCH takes a whole object, which it creates or updates by server-side apply. */
export type KubernetesCall = <T>(
  method: 'GET' | 'DELETE' | 'PATCH',
  path: string,
  patch?: object,
) => Promise<T | undefined>;

const CALL_TIMEOUT_MS = 30_000;
/** So that no Secret's data is sent. The API refuses it for a list. */
const METADATA_ONLY = 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1';

/** The library reads the kubeconfig and signs in. Its own calls have no deadline. */
export async function openKubernetes(
  context: string | undefined,
  proxyUrl?: string,
  paths = kubeconfigPaths(),
): Promise<KubernetesCall> {
  const { KubeConfig } = await import('@kubernetes/client-node');
  const files = paths.filter(existsSync).map((path) => {
    const file = new KubeConfig();
    try {
      file.loadFromFile(path);
    } catch {
      // The parser's message would quote the file, which holds tokens.
      throw new HoplabError(`${path} cannot be read as a kubeconfig.\n  Remedy: mend it, or set KUBECONFIG`);
    }
    return file;
  });
  const config = new KubeConfig();
  config.loadFromOptions({
    clusters: files
      .flatMap(({ clusters }) => clusters)
      .map((cluster) => ({ ...cluster, ...(proxyUrl && { proxyUrl }) })),
    users: files.flatMap(({ users }) => users),
    contexts: files.flatMap(({ contexts }) => contexts),
    currentContext: context ?? files.map(({ currentContext }) => currentContext).find(Boolean) ?? '',
  });
  const server = config.getCurrentCluster()?.server.replace(/\/+$/, '');
  if (!server) {
    throw new HoplabError(
      `No kubeconfig has ${context ? `the context "${context}"` : 'a current context'}.\n  Remedy: set KUBECONFIG`,
    );
  }
  const options: RequestOptions = { headers: {} };
  await config.applyToHTTPSOptions(options);
  const credentials = options.headers as Readonly<Record<string, string>>;
  holdSecret(credentials.Authorization?.replace(/^Bearer /, ''));
  holdSecret(config.getCurrentUser()?.password);

  return async <T>(method: string, path: string, patch?: object): Promise<T | undefined> => {
    const signal = AbortSignal.timeout(Math.min(CALL_TIMEOUT_MS, apiDeadlineMs()));
    const accept = method === 'GET' && !path.includes('?') ? METADATA_ONLY : 'application/json';
    const headers = {
      ...credentials,
      accept,
      ...(patch && { 'content-type': 'application/apply-patch+yaml' }),
    };
    try {
      const call = request(server + path, { ...options, method, headers, signal }).on(
        'error',
        () => undefined,
      );
      const [response] = (await once(call.end(patch && JSON.stringify(patch)), 'response', { signal })) as [
        IncomingMessage,
      ];
      const [status, body] = [response.statusCode ?? 0, await text(response)];
      // 409: a namespace that is terminating already.
      const isGone = status === 404 || (status === 409 && method === 'DELETE');
      if (status >= 300 && !isGone)
        throw new Error(`${method} ${path} gave ${status} ${response.statusMessage}`);
      // Every answer of the API names its kind, and that of a failure is Status.
      const object = jsonIn<{ kind: string }>({ status, body });
      if (isGone ? object?.kind !== 'Status' : typeof object?.kind !== 'string') {
        throw new Error(
          `${method} ${path} gave a ${status} that is not the Kubernetes API's, but a proxy's or another server's`,
        );
      }
      return isGone ? undefined : (object as T);
    } catch (error) {
      throw new HoplabError(
        `Cannot use the cluster at ${server}: ${signal.aborted ? 'no answer' : messageOf(error)}\n` +
          '  Remedy: check that it is up, and that KUBECONFIG signs in as a user who manages namespaces',
      );
    }
  };
}
