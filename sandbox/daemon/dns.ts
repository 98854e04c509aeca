import { PUBLIC_NAMES } from '../addresses';
import type { DnsRecord, Zone } from '../aws/cloud';

const TYPES = { A: 1, CNAME: 5 };
const CODES = { ok: 0, serverFailure: 2, noSuchName: 3 };
const HEADER_BYTES = 12;
const MAX_ALIASES = 8;

export interface Resolution {
  readonly code: keyof typeof CODES;
  readonly records: readonly DnsRecord[];
}

/** The records of a name, or nothing if there is no such name. A private zone hides public names under it. */
function recordsOf(name: string, zones: readonly Zone[]): DnsRecord[] | undefined {
  const [zone] = zones
    .filter((each) => `.${name}`.endsWith(`.${each.name}`))
    .sort((a, b) => b.name.length - a.name.length);
  if (!zone) {
    const site = Object.entries(PUBLIC_NAMES).find(([siteName]) => siteName === name);
    return site && [{ name, type: 'A', ttl: 60, values: [site[1]] }];
  }
  const exists = (each: string): boolean =>
    zone.records.some((record) => `.${record.name}`.endsWith(`.${each}`));
  if (exists(name)) return zone.records.filter((record) => record.name === name);
  const labels = name.split('.');
  const parent = labels.map((_, index) => labels.slice(index).join('.')).find(exists);
  const wildcard = zone.records.filter((record) => record.name === `*.${parent}`);
  return wildcard.length > 0 ? wildcard.map((record) => ({ ...record, name })) : undefined;
}

export function resolve(name: string, type: number, zones: readonly Zone[]): Resolution {
  const aliases: DnsRecord[] = [];
  while (aliases.length < MAX_ALIASES) {
    const records = recordsOf(aliases.at(-1)?.values[0] ?? name.toLowerCase(), zones);
    if (!records) return { code: 'noSuchName', records: aliases };
    const alias = records.find((record) => record.type === 'CNAME');
    if (alias) aliases.push(alias);
    if (alias && type !== TYPES.CNAME) continue;
    const addresses = type === TYPES.A ? records.filter((record) => record.type === 'A') : [];
    return { code: 'ok', records: [...aliases, ...addresses] };
  }
  return { code: 'serverFailure', records: [] };
}

function encodeName(name: string): Buffer {
  const labels = [...name.split('.'), ''];
  return Buffer.concat(labels.flatMap((label) => [Buffer.of(label.length), Buffer.from(label)]));
}

function encodeRecord(record: DnsRecord, value: string): Buffer {
  const isAddress = record.type === 'A';
  const data = isAddress ? Buffer.from(value.split('.').map(Number)) : encodeName(value);
  const fields = Buffer.alloc(10);
  fields.writeUInt16BE(isAddress ? TYPES.A : TYPES.CNAME, 0);
  fields.writeUInt16BE(1, 2); // class IN
  fields.writeUInt32BE(record.ttl, 4);
  fields.writeUInt16BE(data.length, 8);
  return Buffer.concat([encodeName(record.name), fields, data]);
}

/** The reply to a DNS query in wire format, or nothing for a packet that is no query. */
export function answer(query: Buffer, zones: readonly Zone[]): Buffer | undefined {
  const labels: string[] = [];
  let offset = HEADER_BYTES;
  for (let length = query[offset]; length; length = query[offset]) {
    labels.push(query.toString('latin1', offset + 1, offset + 1 + length));
    offset += 1 + length;
  }
  const questionEnd = offset + 5;
  if (questionEnd > query.length || query.readUInt16BE(2) & 0x8000) return undefined;

  const { code, records } = resolve(labels.join('.'), query.readUInt16BE(offset + 1), zones);
  const answers = records.flatMap((record) => record.values.map((value) => encodeRecord(record, value)));
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeUInt16BE(query.readUInt16BE(0), 0);
  header.writeUInt16BE(0x8180 | CODES[code], 2); // a response, with recursion desired and available
  header.writeUInt16BE(1, 4);
  header.writeUInt16BE(answers.length, 6);
  return Buffer.concat([header, query.subarray(HEADER_BYTES, questionEnd), ...answers]);
}
