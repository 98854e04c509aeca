/** A stack's state on this machine, and the files that Terraform keeps beside it. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { HoplabError, messageOf } from '../../base/errors';
import { statePath } from '../../model/stored/state-place';
import { damagedState, holdsResources, parseState, type State } from './parse';

const READS_WHILE_LOCKED = 60;
const PAUSE_MS = 50;

export const backupPath = (stack: string): string => `${statePath(stack)}.backup`;

export const expiredPrefix = (stack: string): string => `${statePath(stack)}.expired-`;

/** The states that a sweep of expired labs has set aside. */
export function expiredCopies(stack: string): string[] {
  const folder = dirname(statePath(stack));
  const files = existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
  return files.filter((file) => file.startsWith(expiredPrefix(stack)));
}

/** The system's own lock on a local state ends with its process. This note of it may stay behind. */
export function lockInfoPath(stack: string): string {
  return join(dirname(statePath(stack)), `.${basename(statePath(stack))}.lock.info`);
}

/**
 * Terraform empties and rewrites the file in place after each resource, so while it is locked, a bad reading
 * is repeated. The pause blocks, because synthesis cannot await.
 */
export function readLocalState(stack: string): State {
  for (let reads = 1; reads < READS_WHILE_LOCKED && existsSync(lockInfoPath(stack)); reads += 1) {
    const state = readIfWhole(statePath(stack), stack);
    if (state) return state;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, PAUSE_MS);
  }
  return readIdleState(stack);
}

/** For a state that nobody is writing. */
export function readIdleState(stack: string): State {
  const json = readIfPresent(statePath(stack));
  if (json) return parseState(json, 'local', stack);
  // Terraform starts a first deploy with an empty file, so only the backup tells that from a loss.
  const backup = readIfWhole(backupPath(stack), stack);
  if (backup ? !holdsResources(backup) : !readIfPresent(backupPath(stack))) return {};
  // Sweep leaves the backup of a state that it sets aside.
  if (backup && expiredCopies(stack).some((copy) => readIfWhole(copy, stack)?.lineage === backup.lineage))
    return {};
  const reason = `it is ${json === undefined ? 'missing' : 'empty'}, although its backup is not`;
  throw damagedState('local', stack, reason);
}

export function readIfWhole(file: string, stack: string): State | undefined {
  const json = readIfPresent(file);
  try {
    return parseState(json ?? '', 'local', stack);
  } catch {
    return undefined;
  }
}

export function readIfPresent(file: string): string | undefined {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw new HoplabError(`Cannot read ${file}: ${messageOf(error)}.`);
  }
}
