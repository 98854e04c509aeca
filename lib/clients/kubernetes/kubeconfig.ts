import { existsSync } from 'node:fs';
import { parse } from 'yaml';
import { InputError, messageOf } from '../../base/errors';
import { MEGABYTE, readTextFile } from '../../base/text-file';
import { isInCluster } from '../../model/plan/cluster';
import type { Plan } from '../../model/plan/types';
import { installedKubeconfig, kubeconfigPaths, takesInstalled } from '../../model/steps/kubeconfig-paths';

interface Kubeconfig {
  readonly 'current-context'?: string;
  readonly contexts?: readonly { readonly name: string; readonly context?: { readonly cluster?: string } }[];
  readonly clusters?: readonly {
    readonly name: string;
    readonly cluster?: { readonly server?: string; readonly 'certificate-authority-data'?: string };
  }[];
}

/** The API that the kubeconfig names, if it is that of the lab's own OpenShift. */
export function ownClusterApi(plan: Plan): string | undefined {
  try {
    const url = plan.openshift && serverOf(plan.cluster?.context, kubeconfigPaths(plan));
    return url && isInCluster(plan, url) ? url : undefined;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

export const namesOwnCluster = (plan: Plan): boolean => ownClusterApi(plan) !== undefined;

/** Before the install, ~/.kube/config may name any cluster, which would be handed the tenants' keys. */
export const lacksOwnCluster = (plan: Plan): boolean => takesInstalled(plan) && !namesOwnCluster(plan);

export function refuseOtherCluster(plan: Plan): void {
  if (!lacksOwnCluster(plan)) return;
  throw new InputError(
    "Jobs run on the lab's own OpenShift, and this machine has no kubeconfig for it. " +
      `Set KUBECONFIG, or first run: npx hoplab openshift install ${plan.lab}`,
  );
}

/** The CAs of the lab's own OpenShift, which include its router's once the install is complete. */
export function installedCa(lab: string): string | undefined {
  const file = installedKubeconfig(lab);
  const data =
    existsSync(file) && readKubeconfig(file).clusters?.[0]?.cluster?.['certificate-authority-data'];
  return data ? Buffer.from(data, 'base64').toString() : undefined;
}

/** The API's URL in a context. As for kubectl, the first file that has a value decides. */
export function serverOf(context: string | undefined, paths = kubeconfigPaths()): string {
  const files = paths.filter(existsSync).map(readKubeconfig);
  const wanted = context ?? files.map((file) => file['current-context']).find(Boolean);
  const cluster = files.flatMap((file) => file.contexts ?? []).find(({ name }) => name === wanted)?.context;
  const server = files.flatMap((file) => file.clusters ?? []).find(({ name }) => name === cluster?.cluster)
    ?.cluster?.server;
  if (server) return server;
  throw new InputError(
    `KUBECONFIG names no server for ${context ? `the context "${context}"` : 'its current context'}. Set cluster.api.`,
  );
}

function readKubeconfig(path: string): Kubeconfig {
  let text: string | undefined;
  try {
    text = readTextFile(path, { maxBytes: 32 * MEGABYTE, pipe: true });
    return (parse(text, { logLevel: 'error' }) as Kubeconfig | null) ?? {};
  } catch (error) {
    // The parser's message would quote the file, which holds tokens.
    const reason = text === undefined ? `(${messageOf(error)})` : 'as YAML';
    throw new InputError(`${path} cannot be read ${reason}. Mend it, or set cluster.api.`);
  }
}
