import { unescape } from 'node:querystring';
import { uniq } from 'es-toolkit';

export interface ProxyParts {
  /** `host:port`. */
  readonly server: string;
  readonly user: string;
  readonly password: string;
}

/** Windows takes a proxy's credentials apart from its address. All are empty in a lab with no proxy. */
export function proxyParts(url: string): ProxyParts {
  if (url === '') return { server: '', user: '', password: '' };
  const { hostname, port, username, password } = new URL(url);
  return { server: `${hostname}:${port || 80}`, user: unescape(username), password: unescape(password) };
}

/** The password, as the URL spells it and as it is sent. */
export function proxySecrets(url: string): string[] {
  return url === '' ? [] : [new URL(url).password, proxyParts(url).password];
}

/** WinHTTP knows neither ranges nor leading dots, only wildcards. WinRM's own tools need `<local>`. */
export function winHttpBypass(entries: readonly string[]): string {
  return uniq([...entries.flatMap(wildcards), '<local>']).join(';');
}

/**
 * The registry value DefaultConnectionSettings, in hexadecimal. For the whole machine Windows reads only this,
 * and not ProxyServer: a version, a counter, flags, then the proxy, the exceptions and a PAC URL with their lengths.
 */
export function internetOptions(server: string, bypass: string): string {
  const [version, counter, directAndProxy] = [0x46, 1, 0b11];
  const number = (value: number): Buffer => Buffer.from(Uint32Array.of(value).buffer);
  const texts = [server, bypass, ''].flatMap((text) => [number(text.length), Buffer.from(text, 'latin1')]);
  return Buffer.concat([
    ...[version, counter, directAndProxy].map(number),
    ...texts,
    Buffer.alloc(32),
  ]).toString('hex');
}

function wildcards(entry: string): string[] {
  if (entry.startsWith('.')) return [`*${entry}`];
  if (!/^\d+(\.\d+){3}\/\d+$/.test(entry)) return [entry];
  const numbers = entry.split(/[./]/).map(Number);
  const bits = numbers.pop() ?? 32;
  const fixed = Math.max(1, Math.ceil(bits / 8));
  const first = numbers[fixed - 1] ?? 0;
  return Array.from({ length: 2 ** (fixed * 8 - bits) }, (_, offset) =>
    [...numbers.slice(0, fixed - 1), first + offset, ...(fixed < 4 ? ['*'] : [])].join('.'),
  );
}
