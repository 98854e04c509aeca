import { existsSync } from 'node:fs';
import { getProxyForUrl } from 'proxy-from-env';
import { HoplabError, messageOf } from '../../base/errors';
import { failed, passed, skipped, type Verdict } from '../../lab/findings';

/** What the cluster stack makes, as `resource.group`. */
const KINDS = [
  'namespaces',
  'configmaps',
  'resourcequotas',
  'secrets',
  'serviceaccounts',
  'networkpolicies.networking.k8s.io',
  'rolebindings.rbac.authorization.k8s.io',
  'roles.rbac.authorization.k8s.io',
];
const ASKED = [...KINDS.map((kind) => ['create', kind] as const), ['delete', 'namespaces'] as const];

/** Reads the kubeconfig, and returns the call that asks the API what its user may do. */
export async function clusterProbe(
  kubeconfigs: readonly string[],
  wanted?: string,
): Promise<(proxy?: string) => Promise<Verdict>> {
  const paths = kubeconfigs.filter(existsSync);
  if (paths.length === 0) throw new HoplabError('No kubeconfig was found.\nRemedy: set KUBECONFIG');
  const { ApiException, AuthorizationV1Api, KubeConfig } = await import('@kubernetes/client-node');
  // Not `loadFromDefault`, which refuses a name that two files share and falls back to localhost.
  const files = paths.map((path) => {
    const file = new KubeConfig();
    try {
      file.loadFromFile(path, { onInvalidEntry: 'filter' });
    } catch {
      // The parser's message would quote the file, which holds tokens.
      throw new HoplabError(`${path} cannot be read as a kubeconfig.\nRemedy: mend it, or set KUBECONFIG`);
    }
    return file;
  });
  const name = wanted ?? files.map((file) => file.currentContext).find(Boolean) ?? '';
  const context = files.flatMap((file) => file.contexts).find((each) => each.name === name);
  const cluster = files.flatMap((file) => file.clusters).find((each) => each.name === context?.cluster);
  const user = files.flatMap((file) => file.users).find((each) => each.name === context?.user);
  if (!cluster || !user) {
    throw new HoplabError(
      `The kubeconfig has no cluster and user for the context "${name}".\nRemedy: log in to the cluster, or mend cluster.context`,
    );
  }

  return async (proxy) => {
    const { server } = cluster;
    if (cluster.skipTLSVerify)
      return skipped(`the kubeconfig does not check the certificate of ${server}, so no credential was sent`);
    const config = new KubeConfig();
    config.loadFromClusterAndUser(
      { ...cluster, proxyUrl: proxy ?? cluster.proxyUrl ?? (getProxyForUrl(server) || undefined) },
      user,
    );
    const api = config.makeApiClient(AuthorizationV1Api);
    const denials = await Promise.all(
      ASKED.map(async ([verb, kind]) => {
        const [resource, ...group] = kind.split('.');
        const body = { spec: { resourceAttributes: { verb, resource, group: group.join('.') } } };
        return (await api.createSelfSubjectAccessReview({ body })).status?.allowed
          ? []
          : [`${verb} ${resource}`];
      }),
    ).catch((error: unknown) => {
      if (!(error instanceof ApiException))
        throw new HoplabError(`Cannot reach ${server}: ${messageOf(error)}`);
      const isRefusal = error.code === 401 || error.code === 403;
      throw new HoplabError(
        `${server} answered ${error.code}${isRefusal ? '\nRemedy: log in to the cluster again' : ''}`,
      );
    });
    const denied = denials.flat().join(', ');
    return denied
      ? failed(
          `at ${server}, ${user.name} may not ${denied}`,
          'use a context whose user may, in every namespace',
        )
      : passed(server);
  };
}
