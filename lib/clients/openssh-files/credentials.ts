/** What an ssh_config says that a host is trusted by, and logged in to with. */
import { existsSync } from 'node:fs';
import type { SshTarget } from '../ssh/target';
import { plainHost } from './addresses';
import type { HostOptions } from './host-options';
import { keyFile, type Keyring } from './keyring';
import { GLOBAL_KNOWN_HOSTS, knownAs, trustFor, userKnownHosts } from './known-hosts';
import type { Warn } from './types';

export function loginOf(
  options: HostOptions,
  keyring: Keyring,
  warn: Warn,
): Pick<SshTarget, 'privateKeys' | 'agent'> {
  const identities = options.all('identityfile');
  const login = keyring.loginFor({
    host: options.alias,
    keys:
      identities.length === 0
        ? undefined
        : identities
            .filter(({ value }) => value !== 'none')
            .map(({ value, where }) => {
              const file = options.expandPath(value, where);
              return keyFile(file, `${where}: The key ${file}`);
            }),
    agent: agentOf(options, warn),
    onlyTheseKeys: options.isOn('identitiesonly'),
    unusable: options
      .all('certificatefile')
      .map(({ where }) => `${where}: CertificateFile is not honoured: hoplab logs in with plain keys only.`),
  });
  if (login.agent && options.isOn('identitiesonly')) {
    const where = options.get('identitiesonly')?.where;
    warn(
      `${where}: IdentitiesOnly is not honoured for a key in the agent: all the agent's keys are offered.`,
    );
  }
  return login;
}

export function trustOf(options: HostOptions, warn: Warn): Pick<SshTarget, 'hostKeys' | 'trustAdvice'> {
  const filesIn = (keyword: string): string[] | undefined => {
    const line = options.get(keyword);
    return line?.args
      .filter((arg) => !/^(none|nul|\/dev\/null)$/i.test(arg))
      .map((arg) => options.expandPath(arg, line.where));
  };
  let own = filesIn('userknownhostsfile') ?? userKnownHosts();
  if (own.length === 0) {
    // There must be some file in which a key can be trusted.
    own = userKnownHosts();
    warn(
      `${options.get('userknownhostsfile')?.where}: Host keys are always checked, here against ${own[0]}.`,
    );
  }
  const alias = options.get('hostkeyalias')?.value;
  const name = alias ? plainHost(alias) : knownAs(options.hostName, options.port);
  return trustFor(name, [...own, ...(filesIn('globalknownhostsfile') ?? GLOBAL_KNOWN_HOSTS)]);
}

function agentOf(options: HostOptions, warn: Warn): string | undefined {
  const line = options.get('identityagent');
  if (line === undefined || line.value === 'SSH_AUTH_SOCK') return process.env.SSH_AUTH_SOCK;
  if (line.value === 'none') return undefined;
  if (/^\$\w+$/.test(line.value)) return process.env[line.value.slice(1)];
  const socket = options.expandPath(line.value, line.where);
  if (!existsSync(socket)) warn(`${line.where}: IdentityAgent is not used: there is no socket at ${socket}.`);
  return socket;
}
