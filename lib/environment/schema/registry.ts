import type { z } from 'zod';
import type { Machine } from '../../model/settings/machine';
import type { Entry, RegistrySettings } from '../../model/settings/types';
import { withPlainServer } from './domains';
import { list, matching, section, text } from './fields';
import { machineKeys, toServiceMachine } from './machine';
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

export function toRegistry(
  registry: z.output<typeof registrySection> | undefined,
  { defaults, entry }: { defaults: Machine; entry: Entry },
): RegistrySettings {
  if (registry?.server) {
    const { server, user = '', password, ca } = registry;
    return { server, user, password, ...(ca && { ca }) };
  }
  return {
    machine: toServiceMachine(
      registry ?? {},
      { ...defaults, diskGb: Math.max(defaults.diskGb, DISK_GB) },
      entry,
    ),
    images: [...new Set(registry?.images)],
    ...(registry?.pullSecret && { pullSecret: registry.pullSecret }),
  };
}
