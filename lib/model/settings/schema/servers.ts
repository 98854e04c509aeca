/** Hosts and URLs. They end up in commands and apt source lines, so only plain ones pass. */
import type { z } from 'zod';
import { domainName } from './domains';
import type { Fault } from './faults';
import { text, type TextRule } from './fields';

export interface Endpoint {
  /** The name in the server's certificate. The DNS name of one of the lab's nodes means that node. */
  readonly host: string;
  readonly port: number;
}

/** The part of the file that belongs to a server that nodes enrol in. */
export interface ServerSchema<Section = object, Own = boolean | object> {
  readonly section: z.ZodType<Section | undefined>;
  /** Its key in a node's section, where `false` opts out. */
  readonly node: z.ZodType<Own | false>;
  hosts(section: Section): NamedHost[];
  toSettings(section: Section): { readonly viaProxy: boolean };
  /** Lays the node's own values over the lab's. */
  toNode(section: Section, own: Own): object;
}

/** A host that a server's section names under `key`. */
export interface NamedHost {
  readonly key: string;
  readonly host?: string;
  readonly viaProxy?: boolean;
  /** Whether no node calls it. */
  readonly isRunnerOnly?: boolean;
}

const HAS_CREDENTIALS: Fault = {
  message: 'This takes no user, password, query or fragment.',
  mend: 'Remove that part.',
  secret: true,
};

/** `host` or `host:port`, with the host in its normal form. */
function authority(typed: string): { host: string; port?: number } | Fault {
  const [, name = typed, digits] = /^(\[.*\]|[^:]*):([^:]*)$/.exec(typed) ?? [];
  const host = domainName(name);
  if (typeof host !== 'string') return host;
  if (digits === undefined) return { host };
  if (/^[1-9]\d{0,4}$/.test(digits) && Number(digits) <= 65535) return { host, port: Number(digits) };
  return { message: 'Not a port.', mend: 'Write a number from 1 to 65535 after the colon.' };
}

export function endpoint(defaultPort: number): z.ZodType<Endpoint, string> {
  const rule: TextRule = (typed) => {
    if (/[@?#]/.test(typed)) return HAS_CREDENTIALS;
    if (typed.includes('/')) return { message: 'This takes no URL.', mend: 'Write host or host:port.' };
    const result = authority(typed.trim());
    return 'host' in result ? `${result.host}:${result.port ?? defaultPort}` : result;
  };
  return text(rule).transform(toEndpoint);
}

export function toEndpoint(normal: string): Endpoint {
  const [host = '', port] = normal.split(':');
  return { host, port: Number(port) };
}

/** An https URL on the default port, unless the options permit more. Trailing slashes are dropped. */
export function webAddress({ http = false, anyPort = false } = {}): TextRule {
  return (typed) => {
    if (/[@?#]/.test(typed)) return HAS_CREDENTIALS;
    const [, prefix = '', server = '', path = ''] = /^(\w+):\/\/([^/]*)(.*)$/s.exec(typed.trim()) ?? [];
    const scheme = prefix.toLowerCase();
    if (scheme !== 'https' && !(http && scheme === 'http')) {
      return { message: `Not an ${http ? 'http or ' : ''}https URL.`, mend: 'Start it with https://.' };
    }
    const result = authority(server);
    if (!('host' in result)) return result;
    const ownPort = result.port !== undefined && result.port !== (scheme === 'https' ? 443 : 80);
    if (ownPort && !anyPort) {
      return { message: 'Nodes download only from the default port.', mend: 'Use a URL with no port.' };
    }
    if (!/^[\w.~+/-]*$/.test(path)) {
      return { message: 'This path is not plain.', mend: 'Use only letters, digits and "_.~+/-" in it.' };
    }
    return `${scheme}://${result.host}${ownPort ? `:${result.port}` : ''}${path.replace(/(?<!\/)\/+$/, '')}`;
  };
}
