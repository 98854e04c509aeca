import { InputError } from '../../base/errors';
import { withPort } from '../ssh/errors';
import { parseEndpoint, parsePort } from './addresses';
import type { Directive } from './directives';
import type { HostOptions } from './host-options';
import type { ChainConfig, ConfiguredForward, Warn } from './types';

const LOOPBACK = '127.0.0.1';

/** A host's LocalForward and DynamicForward lines. */
export function listenersOf(options: HostOptions, warn: Warn): Pick<ChainConfig, 'forwards' | 'socks'> {
  if (options.isOn('clearallforwardings')) return { forwards: [] };
  const forwards = options.all('localforward').flatMap((line) => localForward(line, warn));
  const [dynamic, ...others] = options.all('dynamicforward');
  for (const { where } of others) warn(`${where}: Only the first DynamicForward is opened.`);
  if (dynamic === undefined) return { forwards };
  const { bind, port } = listenAddress(dynamic, warn);
  return { forwards, socks: withPort(bind, port) };
}

function localForward(line: Directive, warn: Warn): ConfiguredForward[] {
  const { args, where } = line;
  const [, target] = args;
  if (target === undefined || args.length > 2) {
    throw new InputError(`${where}: LocalForward takes two values, such as: LocalForward 8080 web:80`);
  }
  if (args.some((arg) => arg.includes('/'))) {
    warn(`${where}: LocalForward is not honoured for Unix sockets.`);
    return [];
  }
  return [{ ...listenAddress(line, warn), to: parseEndpoint(target, where) }];
}

function listenAddress({ value, where }: Directive, warn: Warn): Pick<ConfiguredForward, 'bind' | 'port'> {
  const colon = value.lastIndexOf(':');
  const port = parsePort(value.slice(colon + 1), where);
  const bind = colon < 0 ? 'localhost' : value.slice(0, colon).replace(/^\[|\]$/g, '');
  if (/^(127(\.\d+){3}|::1)$/.test(bind)) return { bind, port };
  if (bind !== 'localhost') warn(`${where}: Port ${port} is opened on ${LOOPBACK} only, not on "${bind}".`);
  return { bind: LOOPBACK, port };
}
