import { InputError } from '../../base/errors';

export interface JumpAddress {
  readonly host: string;
  readonly user?: string;
  readonly port?: number;
}

const DESTINATION = /^(?:ssh:\/\/)?(?:(\S+)@)?(?:\[([^\]\s]+)\]|([^\s:@/[\]]+))(?::([^:]*))?$/;
const BARE_IPV6 = /^(?:(\S+)@)?([\da-f]*:[\da-f]*:[\da-f:.]*)$/i;

/** For looking up a key. What is dialled keeps its last dot, which turns off the resolver's search list. */
export const plainHost = (host: string): string => host.toLowerCase().replace(/(?<=.)\.$/, '');

export function parsePort(text: string, where: string): number {
  if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= 65535) return Number(text);
  throw new InputError(`${where}: ${JSON.stringify(text)} is not a port. Use a number from 1 to 65535.`);
}

/** Reads `[user@]host[:port]`. */
export function parseDestination(text: string, where: string): JumpAddress {
  const [, user, bracketed, plain, port] = BARE_IPV6.exec(text) ?? DESTINATION.exec(text) ?? [];
  const host = bracketed ?? plain;
  if (host === undefined) {
    throw new InputError(`${where}: ${JSON.stringify(text)} is not a host. Write [user@]host[:port].`);
  }
  return { host, user, port: port === undefined ? undefined : parsePort(port, where) };
}

/** Reads `host:port`. */
export function parseEndpoint(text: string, where: string): { host: string; port: number } {
  const { host, port } = parseDestination(text, where);
  if (port === undefined) throw new InputError(`${where}: "${text}" has no port. Write host:port.`);
  return { host, port };
}
