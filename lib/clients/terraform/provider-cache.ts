/**
 * Terraform takes a provider from its cache only if the stack's lock file has that provider's checksums, and a new
 * checkout has no lock file. So the checksums of each download are kept in the cache too, for the next stack.
 */
import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { uniqBy } from 'es-toolkit';
import { lock } from 'proper-lockfile';
import { NotYet, poll } from '../../base/polling';
import { type LockedProvider, lockedProviders, writeLockFile } from './lock-file';

/** As in a stack's JSON. */
export type RequiredProviders = Readonly<
  Record<string, { readonly source: string; readonly version?: string }>
>;

/** Long enough for another run's download of the AWS provider. */
const WAIT_MS = 900_000;
const PAUSE_MS = 250;
const NOTICE_AFTER_MS = 10_000;

/** Runs a `terraform init` of `folder`, which gets further variables. Runs take turns, as the cache is not safe to share. */
export async function withProviderCache<T>(
  folder: string,
  required: RequiredProviders,
  signal: AbortSignal,
  init: (variables: NodeJS.ProcessEnv) => Promise<T>,
): Promise<T> {
  const cache = cacheFolder();
  if (!cache) return init({});
  mkdirSync(cache, { recursive: true });
  const release = await takeTurn(cache, signal);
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

function takeTurn(cache: string, signal: AbortSignal): Promise<() => Promise<void>> {
  const attempt = async (count: number): Promise<() => Promise<void>> => {
    if (count === NOTICE_AFTER_MS / PAUSE_MS)
      console.error(`Waiting for another run that is filling ${cache}.`);
    // A lock is compromised after the machine has slept, for one. The checksums still guard what is installed.
    return lock(cache, { lockfilePath: join(cache, '.in-use'), onCompromised: () => undefined }).catch(
      (error: NodeJS.ErrnoException) => {
        throw error.code === 'ELOCKED'
          ? new NotYet(`Another run is still filling ${cache}. Wait for it, or end it.`)
          : error;
      },
    );
  };
  return poll(WAIT_MS, attempt, { minTimeout: PAUSE_MS, signal });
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
