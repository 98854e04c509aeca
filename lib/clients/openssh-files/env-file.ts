import { isIP } from 'node:net';
import { userInfo } from 'node:os';
import { InputError } from '../../base/errors';
import { SSH_PORT } from '../../model/plan/ports';
import type { Route } from '../ssh/chain';
import { keyBlob } from '../ssh/keys';
import { parsePort } from './addresses';
import { readVariables, type Variable } from './env-variables';
import { expandTilde, home } from './files';
import { keyFile, Keyring, type KeySource } from './keyring';
import { GLOBAL_KNOWN_HOSTS, knownAs, trustFor, userKnownHosts } from './known-hosts';
import type { ChainConfig } from './types';

type Variables = ReadonlyMap<string, Variable>;

const HOP_VARIABLE = /^jh\d*_/i;
const KNOWN_VARIABLE =
  /^jh1_socks_port$|^jh[1-9]\d*_(ip|ssh_(port|user|host_key|private_key|private_key_passphrase))$/;
const HOST_KEY = /(?:^|\s)((?:ssh|ecdsa)-\S+)\s+(AAAA\S+)/;

/** Reads a file of `export jh1_ip=...` lines. */
export function chainFromEnvFile(file: string): ChainConfig {
  const variables = readVariables(file);
  const warnings = new Set<string>();
  const keyring = new Keyring((message) => warnings.add(message));
  const routes: Route[] = [];
  for (let ip; (ip = given(variables, `jh${routes.length + 1}_ip`));) {
    const route = routeOf(`jh${routes.length + 1}`, addressOf(ip), variables, keyring);
    routes.push({ ...route, via: routes.at(-1)?.name });
  }
  if (routes.length === 0) {
    throw new InputError(`${file}: jh1_ip is not set. Add a line such as: export jh1_ip=203.0.113.10`);
  }
  const socksPort = given(variables, 'jh1_socks_port');
  return {
    routes,
    forwards: [],
    socks: socksPort && `127.0.0.1:${portOf(socksPort)}`,
    warnings: [...[...variables.values()].flatMap((each) => doubtsAbout(each, routes.length)), ...warnings],
  };
}

function routeOf(name: string, address: string, variables: Variables, keyring: Keyring): Route {
  const [port, user, key, hostKey] = ['port', 'user', 'private_key', 'host_key'].map((suffix) =>
    given(variables, `${name}_ssh_${suffix}`),
  );
  const sshPort = port ? portOf(port) : SSH_PORT;
  const variable = `${name}_ssh_private_key_passphrase`;
  return {
    name,
    address,
    port: sshPort,
    user: user?.value ?? userInfo().username,
    ...keyring.loginFor({
      host: name,
      keys: key && [keySource(key)],
      agent: process.env.SSH_AUTH_SOCK,
      onlyTheseKeys: key !== undefined,
      passphrase: { variable, value: variables.get(variable)?.value || process.env[variable] },
    }),
    ...trustFor(
      knownAs(address, sshPort),
      [...userKnownHosts(), ...GLOBAL_KNOWN_HOSTS],
      hostKey && publicKeyOf(hostKey),
    ),
  };
}

/** Templates leave unused variables empty, so empty means absent. */
function given(variables: Variables, name: string): Variable | undefined {
  const variable = variables.get(name);
  return variable?.value.trim() ? { ...variable, value: variable.value.trim() } : undefined;
}

function addressOf({ name, value, where }: Variable): string {
  if (isIP(value) || /^\w[\w.-]*$/.test(value)) return value;
  throw new InputError(`${where}: ${name} is not an address or host name. Give it with no user and no port.`);
}

function portOf({ name, value, where }: Variable): number {
  return parsePort(value, `${where}: ${name}`);
}

function publicKeyOf({ name, value, where }: Variable): string {
  const [, type = '', base64] = HOST_KEY.exec(value) ?? [];
  const key = `${type} ${base64}`;
  if (base64 && keyBlob(key).includes(type) && !type.includes('-cert-')) return key;
  throw new InputError(`${where}: ${name} is not a public key. Write it in quotes: "ssh-ed25519 AAAA...".`);
}

function keySource({ name, value, where }: Variable): KeySource {
  if (/-----|\n/.test(value))
    return { what: `${where}: ${name}`, read: () => value.replace(/\\[nr]/g, '\n') };
  // The path is not shown: a value that only looks like one may be a mangled key, or the passphrase.
  return keyFile(
    expandTilde(value).replace(/^\$(HOME|\{HOME\})(?=\/)/, home),
    `${where}: The file in ${name}`,
  );
}

function doubtsAbout({ name, value, where, incomplete }: Variable, hops: number): string[] {
  if (!HOP_VARIABLE.test(name)) return [];
  if (incomplete) return [`${where}: ${name} refers to a variable that is not set.`];
  if (value.trim() === '') return [];
  if (!KNOWN_VARIABLE.test(name)) return [`${where}: ${name} is not a variable that hoplab reads.`];
  if (Number(/^jh(\d+)_ip$/.exec(name)?.[1]) > hops) {
    return [`${where}: ${name} is not used, because the chain ends at the empty jh${hops + 1}_ip.`];
  }
  return [];
}
