// What may be written to each collection.
import { parse } from 'yaml';
import { isObject } from '../../lib/base/records';
import { checkInputs, hideSecrets } from './inputs';
import { type Fields, invalid, refusal } from './replies';
import type { Collection, Row, Store } from './store';

interface Write {
  readonly store: Store;
  /** The object as it would be saved. */
  readonly next: Record<string, unknown>;
  readonly body: Fields;
  readonly existing?: Row;
}

interface Model {
  /** The writable fields. AWX ignores all others. */
  readonly defaults: Fields;
  readonly readOnly?: Fields;
  /** Together with the name. */
  readonly uniqueIn: readonly string[];
  readonly check: (write: Write) => void;
}

const MODELS = {
  credentials: {
    defaults: { name: '', description: '', organization: null, credential_type: null, inputs: {} },
    uniqueIn: ['organization', 'credential_type'],
    check: checkCredential,
  },
  instance_groups: {
    defaults: {
      name: '',
      is_container_group: false,
      credential: null,
      pod_spec_override: '',
      max_concurrent_jobs: 0,
      max_forks: 0,
    },
    uniqueIn: [],
    check: checkInstanceGroup,
  },
  inventories: {
    defaults: {
      name: '',
      description: '',
      organization: null,
      variables: '',
      prevent_instance_group_fallback: false,
    },
    readOnly: { kind: '', pending_deletion: false },
    uniqueIn: ['organization'],
    check: (write) => void related(write, 'organization', 'organizations'),
  },
  job_templates: {
    defaults: { name: '', organization: null },
    uniqueIn: ['organization'],
    check: (write) => void related(write, 'organization', 'organizations'),
  },
  hosts: {
    defaults: { name: '', description: '', inventory: null, variables: '', enabled: true },
    uniqueIn: ['inventory'],
    check: (write) => checkMember(write, 'groups'),
  },
  groups: {
    defaults: { name: '', description: '', inventory: null, variables: '' },
    uniqueIn: ['inventory'],
    check: (write) => {
      if (['all', '_meta'].includes(String(write.next.name))) throw invalid('name', 'Invalid group name.');
      checkMember(write, 'hosts');
    },
  },
} satisfies Partial<Record<Collection, Model>>;

export type Writable = keyof typeof MODELS;

/** Creates an object, or changes the fields of `existing` that `body` names. */
export function save(store: Store, collection: Writable, body: Fields, existing?: Row): Row {
  const { defaults, readOnly, uniqueIn, check }: Model = MODELS[collection];
  const next: Record<string, unknown> = { ...defaults, ...readOnly, ...existing };
  for (const [field, fallback] of Object.entries(defaults)) {
    const value = body[field];
    if (value === undefined || (existing && field === 'inventory')) continue;
    if (fallback !== null && typeof value !== typeof fallback) {
      throw invalid(field, `Not a valid ${typeof fallback}.`);
    }
    next[field] = typeof value === 'string' && field !== 'variables' ? value.trim() : value;
  }
  if (!next.name) throw invalid('name', 'This field is required.');
  variablesOf(next);
  check({ store, next, body, existing });
  const key = Object.fromEntries(['name', ...uniqueIn].map((field) => [field, next[field]]));
  // As in SQL, a null equals nothing. So credentials with no organization may share a name.
  const isKeyed = !Object.values(key).includes(null);
  if (isKeyed && store.all(collection, key).some((other) => other !== existing)) {
    throw invalid(uniqueIn.length > 0 ? '__all__' : 'name', 'An object with this name already exists.');
  }
  return existing ? Object.assign(existing, next) : store.add(collection, next);
}

/** An object as the API shows it. */
export function shown(row: Row): Fields {
  return isObject(row.inputs) ? { ...row, inputs: hideSecrets(String(row.kind), row.inputs) } : row;
}

export function variablesOf({ variables }: Fields): Fields {
  let value: unknown;
  try {
    value = typeof variables === 'string' ? (parse(variables, { logLevel: 'error' }) ?? {}) : {};
  } catch {
    throw invalid('variables', 'Cannot parse as JSON or YAML.');
  }
  if (!isObject(value)) throw invalid('variables', 'The variables must be a dictionary.');
  return value;
}

function related({ store, next }: Write, field: string, collection: Collection): Row {
  if (next[field] === null) throw invalid(field, 'This field is required.');
  const row = store.find(collection, next[field]);
  if (!row) throw invalid(field, `Invalid pk ${JSON.stringify(next[field])}: no such object.`);
  next[field] = row.id;
  return row;
}

function checkCredential(write: Write): void {
  const { next, body, existing } = write;
  if (!existing && ['user', 'team', 'organization'].filter((owner) => body[owner]).length !== 1) {
    throw refusal(400, "Give exactly one of 'user', 'team' and 'organization'.");
  }
  if (!existing && body.user) {
    if (!write.store.find('users', body.user)) throw invalid('user', 'Invalid pk: no such object.');
    next.owner = body.user;
  }
  if (next.organization !== null) related(write, 'organization', 'organizations');
  const kind = String(related(write, 'credential_type', 'credential_types').namespace);
  next.kind = kind;
  next.inputs = checkInputs(kind, next.inputs, existing?.inputs as Fields | undefined);
}

function checkInstanceGroup(write: Write): void {
  const limit = Number(write.next.max_concurrent_jobs);
  if (!Number.isInteger(limit) || limit < 0)
    throw invalid('max_concurrent_jobs', 'Must be a whole number from 0.');
  if (!write.body.credential) return;
  if (related(write, 'credential', 'credentials').kind !== 'kubernetes_bearer_token') {
    throw invalid('credential', 'An instance group takes only a Kubernetes credential.');
  }
  // AWX looks at the request here, not at the stored group.
  if (!write.body.is_container_group) throw invalid('is_container_group', 'Must be true with a credential.');
}

/** An inventory's hosts and groups share one set of names. */
function checkMember(write: Write, rivals: Collection): void {
  const inventory = related(write, 'inventory', 'inventories').id;
  if (write.store.all(rivals, { inventory, name: write.next.name }).length > 0) {
    throw invalid('__all__', `One of the inventory's ${rivals} has that name.`);
  }
}
