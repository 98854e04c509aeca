import { run } from '../run';
import { DEBIAN_KEYRING, debianMirror, DOWNLOAD_TIMEOUT_MS } from './host';

export const SUITE = 'trixie';

/** Options of `unshare` with which an interrupted build leaves no mount or process behind. */
export const ISOLATION = ['--mount', '--pid', '--kill-child', '--mount-proc'];

/** Installs a minimal Debian with these packages into a folder. `extra` goes to mmdebstrap. */
export async function bootstrapDebian(
  dir: string,
  packages: readonly string[],
  extra: readonly string[] = [],
): Promise<void> {
  const options = ['--variant=minbase', `--include=${packages.join(',')}`, `--keyring=${DEBIAN_KEYRING}`];
  await run('unshare', [...ISOLATION, 'mmdebstrap', ...options, ...extra, SUITE, dir, await debianMirror()], {
    timeoutMs: DOWNLOAD_TIMEOUT_MS,
  });
}
