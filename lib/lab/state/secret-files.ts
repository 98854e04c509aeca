/** Keeps the secrets under `.hoplab/` private, and removes them with the lab or the tenant that they belong to. */
import { chmodSync, existsSync, lstatSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { basename, join } from 'node:path';
import { privatePath } from '../../base/private-files';
import { stackName, type StackPart } from '../../model/plan/names';
import { type LocalState, localState } from '../../model/stored/state-place';
import { backupPath, expiredCopies, readIfPresent, readIfWhole } from './local';
import { usersStack } from './noted-stacks';
import { holdsResources } from './parse';
import { statePlaceOf } from './place';

/** A key or a password that is named for its tenant, such as `jump.org1` or `existing.org1.db`. */
const TENANTS_FILE = /^(?!jump\.sh$)(?:jump|machine|existing|admin)\.([^.]+)/;
const EXISTING_KEY = /^existing\.([^.]+)\.([^.]+)/;

const remove = (path: string): void => rmSync(path, { recursive: true, force: true });

/**
 * Terraform would create both files readable by everyone, but it keeps the mode of a file that exists.
 * The state must have been read without a refusal: if there is none, the backup is an expired lab's, and is emptied.
 */
export function protectStateFiles(at: LocalState): void {
  const backup = backupPath(at);
  if (lstatSync(backup, { throwIfNoEntry: false })?.isSymbolicLink()) remove(backup);
  writeFileSync(backup, '', { flag: readIfPresent(at.path) ? 'a' : 'w', mode: 0o600 });
  for (const file of [at.path, backup].filter(existsSync)) chmodSync(file, 0o600);
}

/**
 * Discards the backup of the run that is going on. OpenTofu writes it only after the last hook, so deleting it
 * is not enough. The next run's `protectStateFiles` takes the link away. The backup of a user's stack is theirs to keep.
 */
export function discardBackup(lab: string, part: StackPart): void {
  if (statePlaceOf(lab) !== 'local' || usersStack(lab)) return;
  const backup = backupPath(localState(stackName(lab, part)));
  remove(backup);
  symlinkSync(devNull, backup);
}

/** Exists once the run that is going on has destroyed the operator's key. Each plan removes it. */
export const destroyNotePath = (lab: string): string => privatePath('access', lab, 'destroying');

/** Where `hoplab deploy` keeps a plan until it is applied. A killed run leaves one behind. */
export const savedPlansFolder = (lab: string): string => privatePath('plans', lab);

/** Removes a destroyed lab's exported files and every earlier copy of its state. */
export function forgetLab(lab: string): void {
  remove(privatePath('access', lab));
  remove(privatePath('openshift', lab));
  remove(savedPlansFolder(lab));
  for (const stack of [stackName(lab, 'lab'), stackName(lab, 'cluster')]) {
    const at = localState(stack);
    removeExpiredCopies(stack);
    // A state that still records something may need its backup.
    const state = readIfWhole(at.path);
    if (state ? !holdsResources(state) : !lstatSync(at.path, { throwIfNoEntry: false })?.size)
      remove(backupPath(at));
  }
}

/** Removes what was exported for any tenant but these. The files of the others stay as they are. */
export function forgetOtherTenants(lab: string, tenants: readonly string[]): void {
  const folder = privatePath('access', lab);
  for (const entry of existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : []) {
    if (!entry.isDirectory()) continue;
    for (const item of readdirSync(join(folder, entry.name), { withFileTypes: true })) {
      // At this depth, a folder is a tenant's own.
      const tenant = item.isDirectory() ? item.name : TENANTS_FILE.exec(item.name)?.[1];
      if (tenant !== undefined && !tenants.includes(tenant)) remove(join(folder, entry.name, item.name));
    }
  }
}

/** Removes the exported key of every existing host but these. Its agent ends with its `.pub` file. */
export function forgetOtherHosts(lab: string, hosts: readonly string[]): void {
  const folder = privatePath('access', lab);
  for (const file of existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : []) {
    const [, tenant, name] = EXISTING_KEY.exec(basename(file)) ?? [];
    if (name !== undefined && !hosts.includes(`${tenant}/${name}`)) remove(join(folder, file));
  }
}

export function removeExpiredCopies(stack: string): void {
  expiredCopies(localState(stack)).forEach(remove);
}
