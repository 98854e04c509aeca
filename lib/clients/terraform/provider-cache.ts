/**
 * Terraform takes a provider from its cache only if the stack's lock file has that provider's checksums, and a new
 * checkout has no lock file. So the checksums of each download are kept in the cache too, for the next stack.
 */
import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { uniqBy } from 'es-toolkit';
import { lock } from 'proper-lockfile';
import { type LockedProvider, lockedProviders, writeLockFile } from './lock-file';

/** As in a stack's JSON. */
export type RequiredProviders = Readonly<
  Record<string, { readonly source: string; readonly version?: string }>
>;

/** Long enough for another run's download of the AWS provider. */
const WAIT_SECONDS = 900;

/** Runs a `terraform init` of `folder`, which gets further variables. Runs take turns, as the cache is not safe to share. */
export async function withProviderCache<T>(
  folder: string,
  required: RequiredProviders,
  init: (variables: NodeJS.ProcessEnv) => Promise<T>,
): Promise<T> {
  const cache = cacheFolder();
  if (!cache) return init({});
  mkdirSync(cache, { recursive: true });
  const release = await lock(cache, {
    lockfilePath: join(cache, '.in-use'),
    retries: { retries: WAIT_SECONDS * 4, factor: 1, minTimeout: 250 },
    // Such as after the machine has slept. The checksums still guard what is installed.
    onCompromised: () => undefined,
  });
  try {
    const known = lockedProviders(cache);
    const fitting = known.filter((each) => isRequired(each, required));
    writeLockFile(
      folder,
      uniqBy([...hashedIn(folder), ...fitting], ({ address }) => address),
    );
    const result = await init({ TF_PLUGIN_CACHE_DIR: cache });
    writeLockFile(
      cache,
      uniqBy([...hashedIn(folder), ...known], ({ address, version }) => `${address} ${version}`),
    );
    return result;
  } finally {
    await release().catch(() => undefined);
  }
}

/** The one that cdktf uses. */
function cacheFolder(): string | undefined {
  const { TF_PLUGIN_CACHE_DIR: named, CDKTF_DISABLE_PLUGIN_CACHE_ENV: isOff = '' } = process.env;
  if (named) return resolve(named);
  return ['true', '1'].includes(isOff) ? undefined : join(homedir(), '.terraform.d', 'plugin-cache');
}

const hashedIn = (folder: string): LockedProvider[] =>
  lockedProviders(folder).filter(({ hasHashes }) => hasHashes);

function isRequired({ address, version }: LockedProvider, required: RequiredProviders): boolean {
  return Object.values(required).some(
    (each) => address.endsWith(`/${each.source}`) && version === each.version,
  );
}
