import type { V1Namespace, V1NetworkPolicy, V1Pod } from '@kubernetes/client-node';
import pLimit from 'p-limit';
import { messageOf } from '../../lib/base/errors';
import { readFromCluster, watchCluster } from '../daemon/cluster';
import { runIn } from '../daemon/namespaces';
import { nodeRules } from './policy-rules';

const LISTS = {
  pods: '/api/v1/pods',
  namespaces: '/api/v1/namespaces',
  policies: '/apis/networking.k8s.io/v1/networkpolicies',
};
const RETRY_MS = 1000;

const list = async <T>(path: string): Promise<T[]> => (await readFromCluster<{ items: T[] }>(path)).items;

/** Keeps the rules of a network namespace in step with the cluster's policies. Returns once the first are in force. */
export async function enforcePolicies(namespace: string): Promise<void> {
  let applied: string | undefined;
  const apply = async (): Promise<void> => {
    // Pods first, so that each is judged by every policy that is older than it.
    const pods = await list<V1Pod>(LISTS.pods);
    const namespaces = await list<V1Namespace>(LISTS.namespaces);
    const rules = nodeRules({ pods, namespaces, policies: await list<V1NetworkPolicy>(LISTS.policies) });
    if (rules !== applied) await runIn(namespace, ['nft', '--file', '-'], rules);
    applied = rules;
  };
  await apply();

  const queue = pLimit(1);
  const onChange = (): void => {
    if (queue.pendingCount > 0) return;
    queue(apply).catch((error: unknown) => {
      console.error(`Cannot enforce the network policies: ${messageOf(error)}`);
      setTimeout(onChange, RETRY_MS);
    });
  };
  for (const path of Object.values(LISTS)) watchCluster(path, onChange);
}
