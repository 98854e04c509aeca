import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { HoplabError, messageOf } from '../../base/errors';

/** Writes all of the files or none. Returns a line about each. */
export function writeFiles(folder: string, files: Readonly<Record<string, string | Buffer>>): string[] {
  const undo: (() => void)[] = [];
  try {
    return Object.entries(files).map(([name, content]) => {
      const path = join(folder, name);
      const made = mkdirSync(dirname(path), { recursive: true });
      if (made) undo.push(() => rmSync(made, { recursive: true }));
      const before = existsSync(path) ? readFileSync(path) : undefined;
      undo.push(() => {
        if (!before) rmSync(path, { force: true });
        else if (!before.equals(readFileSync(path))) writeFileSync(path, before);
      });
      writeFileSync(path, content);
      return `${before ? 'added to' : 'wrote'} ${name}`;
    });
  } catch (error) {
    for (const step of undo.reverse()) step();
    throw new HoplabError(
      `Cannot write the project into ${folder}: ${messageOf(error)}. Nothing was changed.`,
    );
  }
}
