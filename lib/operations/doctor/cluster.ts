import { HoplabError, messageOf } from '../../base/errors';
import { jsonIn } from '../../clients/http/client';
import { readContext } from '../../clients/kubernetes/context';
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
const REVIEWS = '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews';
const ASKED = [...KINDS.map((kind) => ['create', kind] as const), ['delete', 'namespaces'] as const];

/** Reads the kubeconfig, and returns the call that asks the API what its user may do. */
export async function clusterProbe(
  kubeconfigs: readonly string[],
  wanted?: string,
): Promise<(proxy?: string) => Promise<Verdict>> {
  const { cluster, connect, user = 'an anonymous user' } = await readContext(wanted, kubeconfigs);
  const { server } = cluster;

  return async (proxy) => {
    if (cluster.skipTLSVerify)
      return skipped(`the kubeconfig does not check the certificate of ${server}, so no credential was sent`);
    const send = await connect(proxy ?? cluster.proxyUrl);
    const denials = await Promise.all(
      ASKED.map(async ([verb, kind]) => {
        const [resource, ...group] = kind.split('.');
        const body = { spec: { resourceAttributes: { verb, resource, group: group.join('.') } } };
        const answer = await send(REVIEWS, { method: 'POST', body }).catch((error: unknown) => {
          throw new HoplabError(`Cannot reach ${server}: ${messageOf(error)}`);
        });
        if (answer.status >= 300) {
          const remedy = [401, 403].includes(answer.status) ? '\nRemedy: log in to the cluster again' : '';
          throw new HoplabError(`${server} answered ${answer.status}${remedy}`);
        }
        return jsonIn<{ status: { allowed?: boolean } }>(answer)?.status?.allowed
          ? []
          : [`${verb} ${resource}`];
      }),
    );
    const denied = denials.flat().join(', ');
    return denied
      ? failed(`at ${server}, ${user} may not ${denied}`, 'use a context whose user may, in every namespace')
      : passed(server);
  };
}
