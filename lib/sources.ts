import { readFileSync } from 'node:fs';
import type { Source } from './environment/types';
import { InputError } from './errors';

export function describeSource(source: Source): string {
  return 'file' in source ? `the file ${source.file}` : `the variable ${source.variable}`;
}

/** Reads a key or password. `what` names it in errors, which never show its value. */
export function readSecret(source: Source, what: string): string {
  const value = 'file' in source ? readText(source.file, source, what) : process.env[source.variable];
  const secret = value?.replace(/\r?\n$/, '');
  if (secret) return secret;
  throw new InputError(`${what} is missing: set ${describeSource(source)}, then run this again.`);
}

/** Reads PEM text. A variable may hold the text itself, or the path of a file. */
export function readPem(source: Source, what: string): string {
  const value = readSecret(source, what);
  const pem = isPem(value) || 'file' in source ? value : readText(value, source, what);
  if (isPem(pem)) return `${pem.trim()}\n`;
  throw new InputError(`${what} must be in PEM form, and ${describeSource(source)} gives something else.`);
}

/** Reads a private key's text. A variable may hold the text itself, or the path of a file. */
export function readKeyText(source: Source, what: string): string {
  const value = readSecret(source, what);
  return 'file' in source || value.includes('\n') ? value : readText(value, source, what);
}

/** Reads a JSON document's text. A variable may hold the text itself, or the path of a file. */
export function readJsonText(source: Source, what: string): string {
  const value = readSecret(source, what);
  return 'file' in source || value.trimStart().startsWith('{') ? value : readText(value, source, what);
}

function isPem(text: string): boolean {
  return text.includes('-----BEGIN ');
}

function readText(path: string, source: Source, what: string): string {
  try {
    return readFileSync(path, 'utf8').replace(/^\uFEFF/, '');
  } catch (error) {
    // Not the error's message: it quotes the path, which in a variable may be a mangled secret.
    const { code } = error as NodeJS.ErrnoException;
    const hint = 'file' in source ? '' : ' It must hold the text itself or the path of a file.';
    throw new InputError(`${what} cannot be read from ${describeSource(source)} (${code}).${hint}`);
  }
}
