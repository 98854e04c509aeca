import { join } from 'node:path';
import { InputError } from '../errors';
import type { Lab } from '../manifest/types';
import { privatePath, writePrivateFile } from '../private-files';
import { get, unique } from '../records';
import { accountOn, type Persona, routeTo } from './routes';

/** Writes what stock OpenSSH needs to reach every host, and returns the path of its config file. */
export function writeSshConfig(lab: Lab, persona: Persona): string {
  const { plan } = lab.manifest;
  const folder = privatePath('access', plan.lab, persona);
  const hosts = Object.values(plan.hosts).map((host) => ({
    ...host,
    route: routeTo(lab, host.id, persona),
    keyFile: join(folder, accountOn(plan, host, persona).keyId.replaceAll('/', '.')),
  }));

  const knownHosts = join(folder, 'known_hosts');
  writePrivateFile(
    knownHosts,
    hosts.map(({ fqdn, route }) => `${fqdn} ${route.hostKeys[0]?.trim()}\n`).join(''),
  );
  for (const { keyFile, route } of unique(hosts, (host) => host.keyFile))
    writePrivateFile(keyFile, route.privateKeys.join(''));

  const blocks = hosts.map(({ fqdn, via, route, keyFile }) =>
    [
      `Host ${fqdn}`,
      `HostName ${route.address}`,
      `Port ${route.port}`,
      `User ${route.user}`,
      `IdentityFile ${configPath(keyFile)}`,
      'IdentitiesOnly yes',
      // By name, because labs share private addresses.
      `HostKeyAlias ${fqdn}`,
      `UserKnownHostsFile ${configPath(knownHosts)}`,
      'StrictHostKeyChecking yes',
      'UpdateHostKeys no',
      'ConnectTimeout 30',
      'ServerAliveInterval 15',
      ...(via === undefined ? [] : [`ProxyJump ${get(plan.hosts, via).fqdn}`]),
    ].join('\n  '),
  );
  const file = join(folder, 'ssh_config');
  writePrivateFile(file, `${blocks.join('\n\n')}\n`);
  return file;
}

/** ssh_config expands `%` and `${`, and has an escape for the first only. */
function configPath(path: string): string {
  if (/\$\{|[\r\n]/.test(path)) {
    throw new InputError(
      `OpenSSH cannot use the path ${JSON.stringify(path)}. Move the project to a plainer one.`,
    );
  }
  return `"${path.replace(/["\\]/g, '\\$&').replaceAll('%', '%%')}"`;
}
