import type { z } from 'zod';
import { withPlainServer } from './domains';
import { list, matching, section, text } from './fields';
import { type HostDefaults, type Machine, machineKeys, toServiceMachine } from './machine';
import { endpoint } from './servers';
import { secretSource, source } from './source';

const DISK_GB = 30;

const fullImageName = withPlainServer(
  matching(
    /^[a-z0-9-]+(\.[a-z0-9-]+)+(\/[a-z0-9][a-z0-9._-]*)+(:\w[\w.-]{0,127}|@sha256:[0-9a-f]{64})?$/,
    'Not the full name of an image.',
    'Start with its registry, and give a tag or a digest, as in quay.io/prometheus/busybox:latest.',
  ),
);

const user = matching(/^[\w.@+$|-]+$/, 'Not the name of a registry user.', 'Leave out spaces and colons.');

export const registrySection = section({
  images: list(text(fullImageName)).prefault([]).describe("Images to copy into the lab's own registry."),
  pullSecret: source.optional().describe("Logins for where those come from, in Docker's JSON format."),
  ...machineKeys,
  server: endpoint(443).optional().describe("A registry in the company network, in place of the lab's own."),
  user: text(user).optional().describe('The user on that server.'),
  password: secretSource.prefault({ variable: 'REGISTRY_PASSWORD' }).describe('Where its password is kept.'),
  ca: source.optional().describe('A private CA bundle for that server.'),
});

type RegistrySection = z.output<typeof registrySection>;

/** A registry that the lab runs. */
export type OwnRegistry = Pick<RegistrySection, 'images' | 'pullSecret'> & { readonly machine: Machine };
/** One in the company network. */
export type OutsideRegistry = Required<Pick<RegistrySection, 'server' | 'user' | 'password'>> &
  Pick<RegistrySection, 'ca'>;
export type RegistrySettings = OwnRegistry | OutsideRegistry;

export function toRegistry(
  registry: RegistrySection | undefined,
  { defaults, entry }: HostDefaults,
): RegistrySettings {
  if (registry?.server) {
    const { server, user = '', password, ca } = registry;
    return { server, user, password, ...(ca && { ca }) };
  }
  const diskGb = Math.max(defaults.diskGb, DISK_GB);
  return {
    machine: toServiceMachine(registry ?? {}, { ...defaults, diskGb }, entry),
    images: [...new Set(registry?.images)],
    ...(registry?.pullSecret && { pullSecret: registry.pullSecret }),
  };
}
