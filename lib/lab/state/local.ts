/** A stack's state on this machine, and the files that Terraform keeps beside it. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { HoplabError, messageOf } from '../../base/errors';
import type { LocalState } from '../../model/stored/state-place';
import { damagedState, holdsResources, parseState, type State } from './parse';

const READS_WHILE_LOCKED = 60;
const PAUSE_MS = 50;

export const backupPath = ({ path }: LocalState): string => `${path}.backup`;

export const expiredPrefix = ({ path }: LocalState): string => `${path}.expired-`;

/** The states that a sweep of expired labs has set aside. */
export function expiredCopies(at: LocalState): string[] {
  const folder = dirname(at.path);
  const files = existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
  return files.filter((file) => file.startsWith(expiredPrefix(at)));
}

/** The system's own lock on a local state ends with its process. This note of it may stay behind. */
export function lockInfoPath(at: LocalState): string {
  return join(dirname(at.path), `.${basename(at.path)}.lock.info`);
}

/**
 * Terraform empties and rewrites the file in place after each resource, so while it is locked, a bad reading
 * is repeated. The pause blocks, because synthesis cannot await.
 */
export function readLocalState(at: LocalState): State {
  for (let reads = 1; reads < READS_WHILE_LOCKED && existsSync(lockInfoPath(at)); reads += 1) {
    const state = readIfWhole(at.path);
    if (state) return state;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, PAUSE_MS);
  }
  return readIdleState(at);
}

/** For a state that nobody is writing. */
export function readIdleState(at: LocalState): State {
  const json = readIfPresent(at.path);
  if (json) return parseState(json, at);
  // Terraform starts a first deploy with an empty file, so only the backup tells that from a loss.
  const backup = readIfWhole(backupPath(at));
  if (backup ? !holdsResources(backup) : !readIfPresent(backupPath(at))) return {};
  // Sweep leaves the backup of a state that it sets aside.
  if (backup && expiredCopies(at).some((copy) => readIfWhole(copy)?.lineage === backup.lineage)) return {};
  const reason = `it is ${json === undefined ? 'missing' : 'empty'}, although its backup is not`;
  throw damagedState(at, reason);
}

export function readIfWhole(path: string): State | undefined {
  const json = readIfPresent(path);
  try {
    return parseState(json ?? '', { kind: 'file', stack: '', path });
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
