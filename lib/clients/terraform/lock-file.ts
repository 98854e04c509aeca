/** The `.terraform.lock.hcl` in which Terraform notes each provider's version and checksums. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFile } from '../../base/private-files';

export interface LockedProvider {
  /** Such as `registry.terraform.io/hashicorp/aws`. */
  readonly address: string;
  readonly version: string;
  readonly hasHashes: boolean;
  /** Its whole block. */
  readonly text: string;
}

export const LOCK_FILE = '.terraform.lock.hcl';
const BLOCK = /^provider "([^"]+)" \{\s+version\s*= "([^"]+)"[^]*?^\}/gm;

export function lockedProviders(folder: string): LockedProvider[] {
  const file = join(folder, LOCK_FILE);
  return [...(existsSync(file) ? readFileSync(file, 'utf8') : '').matchAll(BLOCK)].map(
    ([text, address = '', version = '']) => ({ address, version, hasHashes: text.includes('hashes'), text }),
  );
}

export function writeLockFile(folder: string, providers: readonly Pick<LockedProvider, 'text'>[]): void {
  replaceFile(join(folder, LOCK_FILE), providers.map(({ text }) => `${text}\n`).join('\n'));
}

/**
 * Starts a lock file with these of HashiCorp's providers, and leaves their checksums to `init`. In a folder with no
 * such file, cdktf would download each a second time to hash it.
 */
export function pinProviders(folder: string, versions: Readonly<Record<string, string>>): void {
  if (existsSync(join(folder, LOCK_FILE))) return;
  const blocks = Object.entries(versions).map(([name, version]) => ({
    text: `provider "registry.terraform.io/hashicorp/${name}" {\n  version     = "${version}"\n  constraints = "${version}"\n}`,
  }));
  writeLockFile(folder, blocks);
}
