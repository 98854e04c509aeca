import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { InputError } from '../../base/errors';
import type { Route } from '../ssh/chain';
import { optionsFor, SYSTEM_CONFIG } from './config-walk';
import { loginOf, trustOf } from './credentials';
import { expandTilde, inSshFolder } from './files';
import type { HostOptions } from './host-options';
import { Keyring } from './keyring';
import { checkKeywords } from './keywords';
import { listenersOf } from './listeners';
import { fromProxyCommand, fromProxyJump, type Invocation, invocationOf } from './proxies';
import type { ChainConfig, Warn } from './types';

interface Hop {
  readonly options: HostOptions;
  /** Where the hop before connects to, if its -W says. */
  readonly reachedAt?: Invocation['forwardTo'];
}

/** Far beyond any real chain, so a longer one is a loop, even if tokens make each turn look new. */
const MAX_HOPS = 32;

/** The chain that `ssh -F file host` would go through, with `host` as its last hop. */
export function chainFromSshConfig(file: string, host: string): ChainConfig {
  const warnings = new Set<string>();
  const warn: Warn = (message) => warnings.add(message);
  const { alias, directives } = invocationOf(host, 'The command line');
  const files = [expandTilde(file)];
  const target = optionsFor(alias, directives, files, warn);

  const keyring = new Keyring(warn);
  const routes: Route[] = [];
  for (const { options, reachedAt } of hopsTo(target, files, warn)) {
    routes.push({
      name: unusedName(options.alias, routes),
      via: routes.at(-1)?.name,
      address: reachedAt?.host ?? options.hostName,
      port: reachedAt?.port ?? options.port,
      user: options.user,
      ...loginOf(options, keyring, warn),
      ...trustOf(options, warn),
    });
  }
  // As with ssh, the forwards of a host that is only jumped through stay closed.
  return { routes, ...listenersOf(target, warn), warnings: [...warnings] };
}

/** From the outside in. `behind` holds the hosts whose proxies led here. */
function hopsTo(options: HostOptions, files: string[], warn: Warn, behind: string[] = []): Hop[] {
  checkKeywords(options.directives, warn);
  const { proxy } = options;
  if (proxy === undefined || proxy.value.toLowerCase() === 'none') return [{ options }];
  const path = [...behind, options.alias];
  if (path.length > MAX_HOPS) {
    throw new InputError(
      `${proxy.where}: The jumps form a loop: ${path.slice(0, 5).join(' via ')} and so on. ` +
        'Give the outermost jumphost "ProxyJump none", above this line.',
    );
  }
  const byCommand = proxy.keyword === 'proxycommand';
  const jump = byCommand ? fromProxyCommand(proxy, options) : fromProxyJump(proxy, options);
  const jumpFiles = byCommand ? filesReadBy(jump, files, proxy.where, warn) : files;
  const jumpOptions = optionsFor(jump.alias, jump.directives, jumpFiles, warn);
  return [...hopsTo(jumpOptions, jumpFiles, warn, path), { options, reachedAt: jump.forwardTo }];
}

/** The ssh in a ProxyCommand inherits no -F. If only the file at hand knows its host, that is what was meant. */
function filesReadBy({ alias, file }: Invocation, current: string[], where: string, warn: Warn): string[] {
  if (file !== undefined) return file === 'none' ? [] : [resolve(expandTilde(file))];
  const usual = [inSshFolder('config'), SYSTEM_CONFIG].filter((path) => existsSync(path));
  const namedIn = (files: string[]): boolean => optionsFor(alias, [], files, () => undefined).named;
  if (namedIn(usual) || !namedIn(current)) return usual;
  warn(`${where}: ${alias} is looked up in ${current[0]}. ssh itself would need -F in this ProxyCommand.`);
  return current;
}

function unusedName(alias: string, routes: readonly Route[]): string {
  let name = alias;
  for (let count = 2; routes.some((route) => route.name === name); count++) name = `${alias}#${count}`;
  return name;
}
