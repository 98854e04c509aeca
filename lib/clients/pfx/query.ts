/** Checks the query of the `external` data source, and turns it into one request for each certificate. */
import { type KeyObject, randomUUID } from 'node:crypto';
import { InputError } from '../../base/errors';
import { isObject } from '../../base/records';
import {
  DEFAULT_DAYS,
  MAX_ID_LENGTH,
  MAX_LENGTHS,
  MAX_NODES,
  MAX_VALUE_LENGTHS,
} from '../../model/settings/pfx-limits';
import type { Subject } from '../../model/settings/types';
import { type CertificateSettings, DAY_MS } from './certificate';
import { parseKey, readKey } from './keys';
import { checkLength, parseCountry, parseDays, parseSerial, parseText, parseTime } from './values';

export interface Request extends CertificateSettings {
  /** Left out in the single form. */
  readonly id?: string;
  /** Left out if one is to be made. */
  readonly key?: KeyObject;
  readonly sealKey?: string;
}

type Fields = Readonly<Partial<Record<string, string>>>;

const SHARED_KEYS = ['C', 'ST', 'L', 'O', 'OU', 'days', 'key_pem', 'key_file', 'seal_key'];
const OWN_KEYS = ['fqdn', 'serial', 'not_before'];

export function parseQuery(json: string): Request[] {
  const query = parseObject(json, 'stdin');
  const isBatch = 'nodes' in query;
  const fields = fieldsOf(query, [...SHARED_KEYS, ...(isBatch ? ['nodes'] : OWN_KEYS)], '');
  const shared = {
    subject: subjectOf(fields),
    days: fields.days ? parseDays(fields.days) : DEFAULT_DAYS,
    sealKey: fields.seal_key,
  };
  if (fields.key_pem && fields.key_file) throw new InputError('Give key_pem or key_file, not both.');
  if (!isBatch) return [{ ...shared, ...identityOf(fields, ''), key: keyOf(fields, '') }];

  const nodes = Object.entries(parseObject(fields.nodes ?? '', 'nodes'));
  if (nodes.length > MAX_NODES)
    throw new InputError(`nodes has ${nodes.length} entries. Split it into batches of at most ${MAX_NODES}.`);
  // Read only if a node needs it, so that a lab with no nodes left can do without the file.
  let sharedKey: KeyObject | undefined;
  return nodes.map(([id, node]) => {
    checkLength(id, MAX_ID_LENGTH, 'An id in nodes');
    const name = `nodes[${quoted(id)}]`;
    const prefix = `${name}.`;
    const own = fieldsOf(asObject(node, name), [...OWN_KEYS, 'key_pem'], prefix);
    const key = keyOf(own, prefix) ?? (sharedKey ??= keyOf(fields, ''));
    return { id, ...shared, ...identityOf(own, prefix), key };
  });
}

function parseObject(json: string, name: string): object {
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch {
    // The parser's own message quotes the input.
    throw new InputError(`${name} is not JSON.`);
  }
  return asObject(value, name);
}

function asObject(value: unknown, name: string): object {
  if (isObject(value)) return value;
  throw new InputError(`${name} must be a JSON object.`);
}

function fieldsOf(object: object, known: readonly string[], prefix: string): Fields {
  for (const [key, value] of Object.entries(object)) {
    if (!known.includes(key)) {
      throw new InputError(`Unknown key ${prefix}${quoted(key)}. The keys here are ${known.join(', ')}.`);
    }
    if (typeof value !== 'string') throw new InputError(`${prefix}${key} must be a string.`);
  }
  const fields = object as Fields;
  for (const [key, maxLength] of Object.entries(MAX_VALUE_LENGTHS))
    checkLength(fields[key] ?? '', maxLength, `${prefix}${key}`);
  return fields;
}

/** A key of the input, unless it could be a line of a PEM file or break the message's one line. */
function quoted(key: string): string {
  return /^[\w./-]{1,60}$/.test(key) ? `"${key}"` : '"..."';
}

function subjectOf(fields: Fields): Subject {
  const texts = (['ST', 'L', 'O', 'OU'] as const).flatMap((key) => {
    const text = fields[key];
    return text ? [[key, parseText(text, MAX_LENGTHS[key], key)] as const] : [];
  });
  return { ...(fields.C ? { C: parseCountry(fields.C) } : {}), ...Object.fromEntries(texts) };
}

function identityOf(fields: Fields, prefix: string): Pick<Request, 'fqdn' | 'serial' | 'notBefore'> {
  if (!fields.fqdn?.trim()) throw new InputError(`${prefix}fqdn is required.`);
  return {
    fqdn: parseText(fields.fqdn, MAX_VALUE_LENGTHS.fqdn, `${prefix}fqdn`),
    serial: parseSerial(fields.serial || randomUUID(), `${prefix}serial`),
    // Yesterday, in case the reader's clock is behind.
    notBefore: fields.not_before
      ? parseTime(fields.not_before, `${prefix}not_before`)
      : new Date(Date.now() - DAY_MS),
  };
}

function keyOf(fields: Fields, prefix: string): KeyObject | undefined {
  if (fields.key_pem) return parseKey(fields.key_pem, `${prefix}key_pem`);
  return fields.key_file ? readKey(fields.key_file) : undefined;
}
