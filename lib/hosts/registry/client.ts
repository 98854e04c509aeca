import { uniq } from 'es-toolkit';
import { get } from '../../base/records';
import { readPem, readSecret } from '../../base/sources';
import { OPERATOR_USER } from '../../model/plan/names';
import { HTTPS_PORT } from '../../model/plan/ports';
import type { RegistryPlan } from '../../model/plan/types';
import type { Endpoint } from '../../model/settings/types';
import type { SetupLab } from '../../model/steps/lab';
import { call, encoded, lines, put } from '../shell/script';
import { parseImage } from './images';

/** From a home folder. Unlike the file that `podman login` writes, it outlives a reboot. */
export const LOGIN_FILE = '.config/containers/auth.json';
const MIRRORS_FILE = '/etc/containers/registries.conf.d/50-hoplab.conf';

interface RegistryLogin {
  readonly user: string;
  readonly password: string;
  /** Left out for a registry that the system's own authorities vouch for. */
  readonly ca?: string;
}

/** As it stands in image names, which leave the usual port out. */
export const registryName = ({ host, port }: Endpoint): string =>
  port === HTTPS_PORT ? host : `${host}:${port}`;

export const caFile = (server: Endpoint): string => `/etc/containers/certs.d/${registryName(server)}/ca.crt`;

export function registryLogin(lab: SetupLab, registry: RegistryPlan, client: string): RegistryLogin {
  if (!('user' in registry)) {
    const password = get(lab.secrets.registryPasswords, client);
    return { user: client, password, ca: lab.manifest.registry?.ca };
  }
  return {
    user: registry.user,
    password: readSecret(registry.password, "The registry's password"),
    ca: registry.ca && readPem(registry.ca, "The registry's CA"),
  };
}

/** Lets skopeo and podman pull, as root and as the client's user. It follows the host's accounts. */
export function registryClientCommands(lab: SetupLab, client: string): string[] {
  const { registry, tenants } = lab.manifest.plan;
  if (!registry) return [];
  const { user, password, ca } = registryLogin(lab, registry, client);
  const name = registryName(registry.server);
  const logins = JSON.stringify({ auths: { [name]: { auth: encoded(`${user}:${password}`) } } });
  return [
    ca === undefined ? call('rm', '-f', caFile(registry.server)) : put(caFile(registry.server), ca),
    ...['root', tenants[client]?.user ?? OPERATOR_USER].map((account) =>
      call('put_private', account, LOGIN_FILE, encoded(logins)),
    ),
    put(MIRRORS_FILE, mirrorEntries(name, 'images' in registry ? registry.images : [])),
  ];
}

/** By repository, so that no copy answers for the same path at another registry. */
function mirrorEntries(mirror: string, images: readonly string[]): string {
  const entries = images
    .map(parseImage)
    .map(({ registry, repository }) =>
      lines([
        '[[registry]]',
        `location = ${JSON.stringify(`${registry}/${repository}`)}`,
        '[[registry.mirror]]',
        `location = ${JSON.stringify(`${mirror}/${repository}`)}`,
      ]),
    );
  return ['# Written by hoplab. Change the environment file, not this one.\n', ...uniq(entries)].join('\n');
}
