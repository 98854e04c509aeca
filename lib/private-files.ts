import { chmodSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

/** A path in the folder that holds state and exported keys. */
export function privatePath(...parts: readonly string[]): string {
  return resolve(process.env.HOPLAB_HOME || '.hoplab', ...parts);
}

/** Makes a folder that only its owner can enter, and that git ignores in any project. */
export function makePrivateFolder(folder: string): void {
  mkdirSync(folder, { recursive: true });
  chmodSync(folder, 0o700);
  writeFileSync(join(folder, '.gitignore'), '*\n');
}

/** A reader sees the old file or the new one, never a part. */
export function writePrivateFile(path: string, content: string): void {
  makePrivateFolder(dirname(path));
  const temporary = `${path}.${process.pid}.tmp`;
  writeFileSync(temporary, content, { mode: 0o600 });
  renameSync(temporary, path);
}
