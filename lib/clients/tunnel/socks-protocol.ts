/** The bytes of SOCKS5 (RFC 1928), SOCKS4 and SOCKS4a, with no input or output. */
import { SocketAddress } from 'node:net';
import type { Endpoint } from '../../model/settings/types';

export type Version = 4 | 5;

export const REPLY = {
  succeeded: 0,
  generalFailure: 1,
  notAllowed: 2,
  hostUnreachable: 4,
  refused: 5,
  commandNotSupported: 7,
  addressNotSupported: 8,
} as const;
export type ReplyCode = (typeof REPLY)[keyof typeof REPLY];

/** What the bytes so far amount to. `length` is how many of them belong to the message. */
export type SocksMessage =
  | { readonly kind: 'incomplete' }
  | { readonly kind: 'refuse'; readonly answer: Buffer }
  | { readonly kind: 'greeting'; readonly answer: Buffer; readonly length: number }
  | { readonly kind: 'connect'; readonly version: Version; readonly to: Endpoint; readonly length: number };

const LONGEST_TEXT = 255;
/** A SOCKS4a request with the longest user and name. This many bytes are never `incomplete`. */
export const LONGEST_MESSAGE = 8 + 2 * (LONGEST_TEXT + 1);

const INCOMPLETE: SocksMessage = { kind: 'incomplete' };
const CONNECT = 1;
const METHOD = { none: 0, unacceptable: 0xff };
const ADDRESS = { ipv4: 1, name: 3, ipv6: 4 };
const SOCKS4 = { granted: 0x5a, rejected: 0x5b };

/** `greeted` says that a SOCKS5 greeting came before these bytes. */
export function parse(bytes: Buffer, greeted: boolean): SocksMessage {
  if (bytes.length === 0) return INCOMPLETE;
  if (greeted) return parseRequest5(bytes);
  if (bytes[0] === 5) return parseGreeting(bytes);
  return bytes[0] === 4 ? parseRequest4(bytes) : { kind: 'refuse', answer: Buffer.alloc(0) };
}

/** SSH does not tell which address the last hop used, so that part is zeros. */
export function reply(version: Version, code: ReplyCode): Buffer {
  return version === 5
    ? Buffer.of(5, code, 0, ADDRESS.ipv4, 0, 0, 0, 0, 0, 0)
    : Buffer.of(0, code === REPLY.succeeded ? SOCKS4.granted : SOCKS4.rejected, 0, 0, 0, 0, 0, 0);
}

function parseGreeting(bytes: Buffer): SocksMessage {
  const length = 2 + (bytes[1] ?? 0);
  if (bytes.length < length) return INCOMPLETE;
  return bytes.subarray(2, length).includes(METHOD.none)
    ? { kind: 'greeting', answer: Buffer.of(5, METHOD.none), length }
    : { kind: 'refuse', answer: Buffer.of(5, METHOD.unacceptable) };
}

function parseRequest5(bytes: Buffer): SocksMessage {
  if (bytes[0] !== 5) return refuse(5, REPLY.generalFailure);
  if (bytes.length < 5) return INCOMPLETE;
  if (bytes[1] !== CONNECT) return refuse(5, REPLY.commandNotSupported);
  const type = bytes.readUInt8(3);
  const size = { [ADDRESS.ipv4]: 4, [ADDRESS.name]: 1 + bytes.readUInt8(4), [ADDRESS.ipv6]: 16 }[type];
  if (size === undefined) return refuse(5, REPLY.addressNotSupported);
  const portAt = 4 + size;
  if (bytes.length < portAt + 2) return INCOMPLETE;
  return connect(5, hostIn(type, bytes.subarray(4, portAt)), bytes.readUInt16BE(portAt), portAt + 2);
}

function hostIn(type: number, field: Buffer): string {
  if (type === ADDRESS.ipv4) return field.join('.');
  if (type === ADDRESS.name) return field.toString('latin1', 1);
  const address = field.toString('hex').replace(/.{4}(?!$)/g, '$&:');
  // The short form, because sshd compares it with PermitOpen as text.
  return new SocketAddress({ address, family: 'ipv6' }).address;
}

function parseRequest4(bytes: Buffer): SocksMessage {
  if (bytes.length < 8) return INCOMPLETE;
  if (bytes[1] !== CONNECT) return refuse(4, REPLY.commandNotSupported);
  const port = bytes.readUInt16BE(2);
  const userEnd = endOfText(bytes, 8);
  if (typeof userEnd !== 'number') return userEnd;
  // SOCKS4a: the address 0.0.0.x says that a name follows.
  const address = bytes.readUInt32BE(4);
  if (address === 0 || address > 255) return connect(4, bytes.subarray(4, 8).join('.'), port, userEnd + 1);
  const nameEnd = endOfText(bytes, userEnd + 1);
  if (typeof nameEnd !== 'number') return nameEnd;
  return connect(4, bytes.toString('latin1', userEnd + 1, nameEnd), port, nameEnd + 1);
}

function endOfText(bytes: Buffer, start: number): number | SocksMessage {
  const field = bytes.subarray(start, start + LONGEST_TEXT + 1);
  if (field.includes(0)) return start + field.indexOf(0);
  return field.length > LONGEST_TEXT ? refuse(4, REPLY.generalFailure) : INCOMPLETE;
}

/** sshd ends the whole login over a NUL in a name, so no odd name may reach it. */
function connect(version: Version, host: string, port: number, length: number): SocksMessage {
  return /^[\w.:%-]+$/.test(host) && port > 0
    ? { kind: 'connect', version, to: { host, port }, length }
    : refuse(version, REPLY.hostUnreachable);
}

function refuse(version: Version, code: ReplyCode): SocksMessage {
  return { kind: 'refuse', answer: reply(version, code) };
}
