import { X509Certificate } from 'node:crypto';
import { InputError, messageOf } from './errors';
import { holdKeysIn, holdSecret } from './secrets';
import { plainText, readTextFile } from './text-file';

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g;

export function describeSource(source: Source): string {
  return 'file' in source ? `the file ${source.file}` : `the variable ${source.variable}`;
}

/** Reads a password. `what` names it in errors, which never show its value. */
export function readSecret(source: Source, what: string): string {
  const secret = readValue(source, what);
  holdSecret(secret);
  const doubt = 'file' in source ? doubtAbout(secret) : undefined;
  if (doubt) throw new InputError(`${what} in ${describeSource(source)} ${doubt}`);
  return secret;
}

/** An API key or the like, of which no space can be a part. */
export function readToken(source: Source, what: string): string {
  const token = readValue(source, what).trim();
  holdSecret(token);
  if (/^[!-~]+$/.test(token)) return token;
  throw new InputError(`${what} in ${describeSource(source)} is not one word of ASCII. Put it there alone.`);
}

/** A variable may hold the text itself, which `isContent` tells, or the path of a file. */
export function readContent(source: Source, what: string, isContent: (value: string) => boolean): string {
  const value = readValue(source, what);
  const content = 'file' in source || isContent(value) ? value : readText(value, source, what);
  holdKeysIn(content);
  return content;
}

export function readPem(source: Source, what: string): string {
  const pem = readContent(source, what, isPem);
  if (isPem(pem)) return tidyPem(pem);
  throw new InputError(`${what} must be in PEM form, and ${describeSource(source)} gives something else.`);
}

/** The certificates alone: OpenShift's installer fails on any text after the last one, and a key must not travel. */
export function readCertificates(source: Source, what: string): string[] {
  const blocks = readPem(source, what).match(CERTIFICATE) ?? [];
  try {
    if (blocks.length > 0) return blocks.map((block) => new X509Certificate(block).toString().trim());
  } catch {
    // Told below, in the user's terms.
  }
  throw new InputError(
    `${what} in ${describeSource(source)} holds no certificate, or a damaged one. Give the CA's certificate.`,
  );
}

/** OpenSSL takes no indented or blank lines, but for the one that ends an encrypted key's headers. */
export function tidyPem(pem: string): string {
  const lines = pem.split('\n').map((line) => line.trim());
  return `${lines.filter((line, index) => line || lines[index - 1]?.startsWith('DEK-Info:')).join('\n')}\n`;
}

export function readKeyText(source: Source, what: string): string {
  return readContent(source, what, (value) => isPem(value) || value.includes('\n'));
}

function isPem(text: string): boolean {
  return text.includes('-----BEGIN ');
}

/** Without the blank lines around it. */
function readValue(source: Source, what: string): string {
  const text =
    'file' in source ? readText(source.file, source, what) : plainText(process.env[source.variable] ?? '');
  const lines = text.split('\n');
  const isFilled = (line: string): boolean => line.trim() !== '';
  const value = lines.slice(lines.findIndex(isFilled), lines.findLastIndex(isFilled) + 1).join('\n');
  if (value) return value;
  throw new InputError(`${what} is missing: set ${describeSource(source)}, then run this again.`);
}

/** A wrong guess at a password would show only as a failed login, and may lock the account. */
function doubtAbout(secret: string): string | undefined {
  if (secret.includes('\uFFFD')) return 'is neither UTF-8 nor UTF-16. Save it as UTF-8.';
  if (secret.includes('\n')) return 'has more than one line. Put it there alone.';
  if (secret === secret.trim()) return undefined;
  return 'starts or ends with a space or a tab. Remove that or, if it belongs there, use { variable: NAME }.';
}

function readText(path: string, source: Source, what: string): string {
  try {
    return readTextFile(path, { pipe: true });
  } catch (error) {
    const hint = 'file' in source ? '' : ' It must hold the text itself or the path of a file.';
    throw new InputError(
      `${what} cannot be read from ${describeSource(source)} (${messageOf(error)}).${hint}`,
    );
  }
}

/** Where a credential is read from when it is needed. A file's path is relative to the project. */
export type Source = { readonly file: string } | { readonly variable: string };
