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

/** A variable may hold the text itself, which `isContent` tells, or the path of a file. */
function readContent(source: Source, what: string, isContent: (value: string) => boolean): string {
  const value = readSecret(source, what);
  return 'file' in source || isContent(value) ? value : readText(value, source, what);
}

export function readPem(source: Source, what: string): string {
  const pem = readContent(source, what, isPem);
  if (isPem(pem)) return `${pem.trim()}\n`;
  throw new InputError(`${what} must be in PEM form, and ${describeSource(source)} gives something else.`);
}

export function readKeyText(source: Source, what: string): string {
  return readContent(source, what, (value) => value.includes('\n'));
}

export function readJsonText(source: Source, what: string): string {
  return readContent(source, what, (value) => value.trimStart().startsWith('{'));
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
