/** Reads the single values of a query. `name` says in messages which one is at fault. */
import { createHash } from 'node:crypto';
import { InputError } from '../../base/errors';
import { MAX_DAYS } from '../../model/settings/pfx-limits';

const SERIAL_BYTES = 16;
const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
const RFC_3339 = /^(\d{4}-\d\d-\d\d)[T ]((?:[01]\d|2[0-3]):\d\d:\d\d)(?:\.\d+)?(Z|[+-]\d\d:\d\d)$/;

/** Leaves the longest validity within X.509's four-digit years. */
const [FIRST_YEAR, LAST_YEAR] = [1970, 9000];

export function parseText(text: string, maxLength: number, name: string): string {
  if (/[\p{Cc}\p{Cs}]/u.test(text)) {
    throw new InputError(`${name} holds a control character or broken Unicode.`);
  }
  checkLength(text, maxLength, name);
  return text;
}

export function checkLength(text: string, maxLength: number, name: string): void {
  // A character is at most two code units, so a huge text is never taken apart.
  if (text.length > 2 * maxLength || [...text].length > maxLength)
    throw new InputError(`${name} is over ${maxLength} characters long.`);
}

export function parseCountry(text: string): string {
  if (!/^[A-Za-z]{2}$/.test(text)) throw new InputError('C must be two letters, such as US.');
  return text.toUpperCase();
}

export function parseDays(text: string): number {
  if (/^[1-9]\d*$/.test(text) && Number(text) <= MAX_DAYS) return Number(text);
  throw new InputError(`days must be a whole number from 1 to ${MAX_DAYS}.`);
}

/** 16 bytes in hex. A first byte of 0x01 to 0x7f keeps the DER integer positive and free of padding. */
export function parseSerial(text: string, name: string): string {
  const hex = (UUID.test(text) ? text.replaceAll('-', '') : text).toLowerCase();
  if (!/^[0-9a-f]+$/.test(hex)) throw new InputError(`${name} must be hex digits or a UUID.`);
  const bytes =
    hex.length > 2 * SERIAL_BYTES
      ? createHash('sha256').update(hex).digest().subarray(0, SERIAL_BYTES)
      : Buffer.from(hex.padStart(2 * SERIAL_BYTES, '0'), 'hex');
  bytes.writeUInt8(bytes.readUInt8(0) & 0x7f || 0x01, 0);
  return bytes.toString('hex');
}

/** To the second, as certificates hold it. */
export function parseTime(text: string, name: string): Date {
  const [, day, time, offset] = RFC_3339.exec(text.toUpperCase()) ?? [];
  const date = new Date(`${day}T${time}${offset}`);
  const year = date.getUTCFullYear();
  // Date would roll 30 February over into March.
  if (year >= FIRST_YEAR && year <= LAST_YEAR && new Date(`${day}`).toISOString().startsWith(`${day}`))
    return date;
  throw new InputError(
    `${name} must be an RFC 3339 time in the years ${FIRST_YEAR} to ${LAST_YEAR}, such as 2030-01-31T12:00:00Z.`,
  );
}
