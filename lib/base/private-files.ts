import { randomUUID } from 'node:crypto';
import { chmodSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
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

export function writePrivateFile(path: string, content: string | Buffer): void {
  makePrivateFolder(dirname(path));
  replaceFile(path, content);
}

/** Writes a file for its owner alone. A reader sees the old file or the new one, never a part. */
export function replaceFile(path: string, content: string | Buffer): void {
  // Not the process id, which containers that share a folder can have in common.
  const temporary = `${path}.${randomUUID()}.tmp`;
  try {
    writeFileSync(temporary, content, { mode: 0o600, flag: 'wx' });
    renameSync(temporary, path);
  } finally {
    rmSync(temporary, { force: true });
  }
}
