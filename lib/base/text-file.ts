/** Turns the files that people save into text. The tunnel loads this at its start, so it imports nothing heavy. */
import { closeSync, openSync, readSync, statSync } from 'node:fs';

export const MEGABYTE = 1024 * 1024;

/** By the byte order mark. */
const ENCODINGS: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };
const NOT_TEXT = 'neither UTF-8 nor UTF-16 with a byte order mark; save it as UTF-8';

export interface TextFileOptions {
  /** @default 1 MB */
  readonly maxBytes?: number;
  /**
   * Whether a pipe will do, such as the shell's `<(...)`. It can be read only once, and may never end.
   * @default false
   */
  readonly pipe?: boolean;
}

/**
 * Reads UTF-8, or the UTF-16 that PowerShell's `>` writes, as `plainText`.
 * An error's message is the bare reason. It leaves out the path, which may be a mangled secret.
 */
export function readTextFile(file: string, options: TextFileOptions = {}): string {
  try {
    const bytes = readBytes(file, options);
    const text = new TextDecoder(ENCODINGS[bytes.toString('hex', 0, 2)]).decode(bytes);
    // UTF-16 with no mark, or UTF-32. A stray byte becomes U+FFFD, which is harmless in a comment and refused in a value.
    if (text.includes('\0')) throw new Error(NOT_TEXT);
    return plainText(text);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw new Error(code ?? message);
  }
}

/** With LF line ends and no byte order mark. Files that were joined have a mark where each began. */
export function plainText(text: string): string {
  return text.replace(/\r\n?/g, '\n').replace(/^\uFEFF/gm, '');
}

function readBytes(file: string, { maxBytes = MEGABYTE, pipe = false }: TextFileOptions): Buffer {
  if (!pipe && !statSync(file).isFile()) throw new Error('not a plain file');
  const bytes = Buffer.allocUnsafe(maxBytes + 1);
  const descriptor = openSync(file, 'r');
  try {
    // readFileSync has no limit, and a pipe gives its bytes in pieces.
    for (let length = 0; length <= maxBytes;) {
      const count = readSync(descriptor, bytes.subarray(length));
      if (count === 0) return bytes.subarray(0, length);
      length += count;
    }
    throw new Error(`larger than ${maxBytes / MEGABYTE} MB`);
  } finally {
    closeSync(descriptor);
  }
}
