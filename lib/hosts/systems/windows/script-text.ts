import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** A checkout's line ends must not show: they would change user data, and so replace hosts. */
export function scriptText(name: string): string {
  return readFileSync(join(__dirname, 'scripts', `${name}.ps1`), 'utf8').replaceAll('\r\n', '\n');
}
