import { isIPv4 } from 'node:net';
import { resolve } from 'node:path';
import { InputError } from '../../base/errors';
import type { Endpoint } from '../../model/settings/types';
import { withPort } from '../ssh/errors';

export type ListenAddress = Endpoint | { readonly path: string };

export interface Forward {
  readonly from: Endpoint;
  readonly to: Endpoint;
}

const HOST = String.raw`\[[^\]\s]+\]|[^:\[\]\s]*`;
const LISTEN = new RegExp(String.raw`^(?:(${HOST}):)?(\d+)$`);
const FORWARD = new RegExp(String.raw`^(?:(${HOST}):)?(\d+):(${HOST}):(\d+)$`);
/** The system would cut a longer one short without a word. */
const LONGEST_SOCKET_PATH = process.platform === 'linux' ? 107 : 103;

/** `port`, `host:port`, or the path of a Unix socket. */
export function parseListenAddress(text: string): ListenAddress {
  const [, host, port] = (!text.includes('/') && LISTEN.exec(text)) || [];
  if (port !== undefined) return loopback(host, portIn(text, port, 0));
  if (!text.includes('/') && !text.endsWith('.sock'))
    throw new InputError(
      `"${text}" is no place to listen. Use 1080, 127.0.0.1:1080 or a path such as ./socks.`,
    );
  const path = resolve(text);
  if (Buffer.byteLength(path) > LONGEST_SOCKET_PATH)
    throw new InputError(
      `${path} is too long for a socket. Use a path of at most ${LONGEST_SOCKET_PATH} bytes.`,
    );
  return { path };
}

/** `[bind:]port:host:port`, as for `ssh -L`. */
export function parseForward(text: string): Forward {
  const [, bind, port, host, hostPort] = FORWARD.exec(text) ?? [];
  if (!port || !host || !hostPort)
    throw new InputError(`"${text}" is no forward. Use [bind:]port:host:port, such as 8080:10.0.1.5:80.`);
  return {
    from: loopback(bind, portIn(text, port, 0)),
    to: { host: withoutBrackets(host), port: portIn(text, hostPort, 1) },
  };
}

/** A tunnel asks for no password, so it never listens where another machine could reach it. */
export function loopback(bind: string | undefined, port: number): Endpoint {
  const host = bind === undefined || bind === 'localhost' ? '127.0.0.1' : withoutBrackets(bind);
  if (host === '::1' || (isIPv4(host) && host.startsWith('127.'))) return { host, port };
  throw new InputError(
    `"${bind}" is not a loopback address, so other machines could use the tunnel. Use 127.0.0.1:${port} or [::1]:${port}.`,
  );
}

export function formatAddress(address: ListenAddress): string {
  if ('path' in address) return address.path;
  return withPort(address.host, address.port);
}

function portIn(text: string, digits: string, lowest: number): number {
  const port = Number(digits);
  if (port >= lowest && port <= 65535) return port;
  throw new InputError(`"${text}" has the port ${digits}. Use one from 1 to 65535.`);
}

function withoutBrackets(host: string): string {
  return host.replace(/^\[(.*)\]$/, '$1');
}
