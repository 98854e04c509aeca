// Which objects in AWX are a tenant's, and which only share its name.
import { parse } from 'yaml';
import { HoplabError } from '../../../base/errors';
import type { Awx, AwxObject, Filter } from '../../../clients/awx/api';
import type { AwxTenant } from '../../../clients/awx/types';
import { marksLike } from '../../../model/plan/names';
import type { AwxOwner } from '../../../model/stored/hook-inputs';

/** An instance group has no description, so its mark is this annotation in the pod override. */
const MARK_ANNOTATION = 'hoplab/owner';

export interface ObjectKind {
  /** What messages call it. */
  readonly label: string;
  readonly collection: string;
  /** Narrows the collection, and is part of each new object. */
  readonly scope: Filter;
}

/** The objects of one kind that have the tenant's name. */
export interface Found extends ObjectKind {
  readonly ours: readonly AwxObject[];
  readonly foreign: readonly AwxObject[];
}

export type TenantObjects = Readonly<Record<'inventory' | 'group' | 'cluster' | 'machine', Found>>;

export async function findObjects(awx: Awx, { name, mark }: AwxOwner): Promise<TenantObjects> {
  const find = async (label: string, collection: string, scope: Filter = {}): Promise<Found> => {
    const objects = await awx.named(collection, name, scope);
    const ours = objects.filter((object) => hasMark(object, mark));
    return { label, collection, scope, ours, foreign: objects.filter((object) => !ours.includes(object)) };
  };
  const findCredentials = async (label: string, namespace: string): Promise<Found> =>
    find(label, 'credentials', { credential_type: await credentialTypeId(awx, namespace) });
  const [inventory, group, cluster, machine] = await Promise.all([
    find('inventory', 'inventories'),
    find('container group', 'instance_groups'),
    findCredentials('cluster credential', 'kubernetes_bearer_token'),
    findCredentials('machine credential', 'ssh'),
  ]);
  return { inventory, group, cluster, machine };
}

export function hasMark({ description, pod_spec_override: override }: AwxObject, mark: string): boolean {
  if (override === undefined) return marksLike(mark).includes(description ?? '');
  const pod = parseField(override) as Partial<AwxTenant['pod']> | undefined;
  return marksLike(mark).includes(pod?.metadata?.annotations?.[MARK_ANNOTATION] ?? '');
}

/** As JSON, since AWX's YAML 1.1 would take some strings, such as `no`, for something else. */
export function markedOverride({ pod, mark }: AwxTenant): string {
  const annotations = { ...pod.metadata.annotations, [MARK_ANNOTATION]: mark };
  return JSON.stringify({ ...pod, metadata: { ...pod.metadata, annotations } }, null, 2);
}

/** Reads a field that holds YAML or JSON. AWX does not check all of them, so it may hold neither. */
export function parseField(text: string): unknown {
  try {
    return parse(text, { logLevel: 'error' });
  } catch {
    return undefined;
  }
}

export function describe({ label }: ObjectKind, { name, id }: AwxObject): string {
  return `the ${label} "${name}" (id ${id})`;
}

export function namesakeError(descriptions: readonly string[]): HoplabError {
  return new HoplabError(
    `AWX has objects that this lab did not make, under names that it needs: ${descriptions.join(', ')}.\n` +
      '  Remedy: rename or delete them in AWX, or use other names in the lab',
  );
}

async function credentialTypeId(awx: Awx, namespace: string): Promise<number> {
  const [type] = await awx.list('credential_types/', { namespace });
  if (type) return type.id;
  throw new HoplabError(
    `AWX lacks its built-in credential type ${namespace}.\n` +
      '  Remedy: have its administrator run `awx-manage setup_managed_credential_types`',
  );
}
