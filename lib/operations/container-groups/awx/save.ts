import { isDeepStrictEqual } from 'node:util';
import type { Awx, AwxObject } from '../../../clients/awx/api';
import { describe, hasMark, namesakeError, type ObjectKind, parseField } from './objects';

export interface Fields extends Readonly<Record<string, unknown>> {
  readonly name: string;
}

export interface Saved {
  readonly id: number;
  readonly outcome: 'created' | 'updated' | 'unchanged';
}

/** Creates an object, or updates `existing` in place if it differs. `fields` must carry the mark. */
export async function save(
  awx: Awx,
  kind: ObjectKind,
  mark: string,
  fields: Fields,
  existing: AwxObject | undefined,
): Promise<Saved> {
  if (!existing) return { id: (await create(awx, kind, mark, fields)).id, outcome: 'created' };
  if (holds(existing, fields)) return { id: existing.id, outcome: 'unchanged' };
  // All fields, not just those that differ: AWX refuses `credential` without `is_container_group`.
  await awx.write('PATCH', `${kind.collection}/${existing.id}/`, fields);
  return { id: existing.id, outcome: 'updated' };
}

async function create(awx: Awx, kind: ObjectKind, mark: string, fields: Fields): Promise<AwxObject> {
  try {
    return await awx.write('POST', `${kind.collection}/`, { ...kind.scope, ...fields });
  } catch (error) {
    // A POST that was carried out but not answered makes its own retry fail as a duplicate.
    const found = await awx.named(kind.collection, fields.name, kind.scope).catch(() => []);
    const made = found.find((object) => hasMark(object, mark));
    if (made) return made;
    throw found.length > 0 ? namesakeError(found.map((object) => describe(kind, object))) : error;
  }
}

/** Never true of a credential, whose secrets read back as `$encrypted$`. */
function holds(existing: AwxObject, fields: Fields): boolean {
  const stored: Readonly<Record<string, unknown>> = { ...existing };
  return Object.entries(fields).every(([field, value]) => {
    if (value === stored[field]) return true;
    // AWX's web page may have saved the same variables as YAML.
    if (field !== 'variables') return false;
    return isDeepStrictEqual(parseField(existing.variables ?? '') ?? {}, parseField(String(value)));
  });
}
