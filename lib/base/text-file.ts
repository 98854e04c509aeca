/** Turns the files that people save into text. The tunnel loads this at its start, so it imports nothing heavy. */
import { closeSync, openSync, readSync, statSync } from 'node:fs';

export const MEGABYTE = 1024 * 1024;
const CHUNK_BYTES = 64 * 1024;

export interface TextFileOptions {
  /** @default 1 MB */
  readonly maxBytes?: number;
  /**
   * Whether a pipe will do, such as the shell's `<(...)`. It can be read only once, and may never end.
   * @default false
   */
  readonly pipe?: boolean;
}

/** The message is the bare reason. It leaves out the path, which may be a mangled secret. */
export class UnreadableFileError extends Error {}

/** Reads UTF-8, or the UTF-16 that PowerShell's `>` writes, as `plainText`. */
export function readTextFile(file: string, options: TextFileOptions = {}): string {
  let bytes: Buffer;
  try {
    bytes = readBytes(file, options);
  } catch (error) {
    if (error instanceof UnreadableFileError) throw error;
    throw new UnreadableFileError((error as NodeJS.ErrnoException).code);
  }
  return plainText(new TextDecoder(encodingOf(bytes)).decode(bytes));
}

/** With LF line ends and no byte order mark. Files that were joined have a mark where each began. */
export function plainText(text: string): string {
  return text.replace(/\r\n?/g, '\n').replace(/^\uFEFF/gm, '');
}

function readBytes(file: string, { maxBytes = MEGABYTE, pipe = false }: TextFileOptions): Buffer {
  if (!pipe && !statSync(file).isFile()) throw new UnreadableFileError('not a plain file');
  const descriptor = openSync(file, 'r');
  try {
    const chunks: Buffer[] = [];
    for (let total = 0; total <= maxBytes;) {
      const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
      const length = readSync(descriptor, chunk);
      if (length === 0) return Buffer.concat(chunks);
      chunks.push(chunk.subarray(0, length));
      total += length;
    }
    throw new UnreadableFileError(`larger than ${maxBytes / MEGABYTE} MB`);
  } finally {
    closeSync(descriptor);
  }
}

function encodingOf([first, second]: Buffer): string {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || first === 0) return 'utf-16be';
  return 'utf-8';
}
