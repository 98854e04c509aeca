import { readFileSync, statSync } from 'node:fs';
import { messageOf } from '../../errors';
import { fileError } from '../problems';

const MAX_BYTES = 1024 * 1024;

/** Reads UTF-8, or the UTF-16 that PowerShell's `>` writes. */
export function readText(file: string): string {
  const bytes = readBytes(file);
  return new TextDecoder(encodingOf(bytes)).decode(bytes);
}

function readBytes(file: string): Buffer {
  try {
    const stats = statSync(file);
    if (stats.isFile() && stats.size <= MAX_BYTES) return readFileSync(file);
  } catch (error) {
    throw fileError(
      file,
      `Cannot be read: ${messageOf(error)}.`,
      'Check that it exists and that you may read it.',
    );
  }
  throw fileError(file, 'Not a plain file of at most 1 MB.', 'Move it out of this folder, or shorten it.');
}

function encodingOf([first, second]: Buffer): string {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || first === 0) return 'utf-16be';
  return 'utf-8';
}
