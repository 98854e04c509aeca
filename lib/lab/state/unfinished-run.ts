/** A run that is cut off may have made things that its state does not record. This note tells the next run to look. */
import { existsSync, lstatSync, readFileSync, rmSync } from 'node:fs';
import type { Log } from '../../base/log';
import { privatePath, replaceFile, writePrivateFile } from '../../base/private-files';
import { stackName } from '../../model/plan/names';
import { type LocalState, localState } from '../../model/stored/state-place';
import { backupPath, readIfPresent, readIfWhole, readLocalState } from './local';
import { holdsResources } from './parse';

const notePath = (lab: string): string => privatePath('state', `${lab}.unfinished`);

export const noteUnfinishedRun = (lab: string): void => writePrivateFile(notePath(lab), '');

export const hadUnfinishedRun = (lab: string): boolean => existsSync(notePath(lab));

export const forgetUnfinishedRun = (lab: string): void => rmSync(notePath(lab), { force: true });

/**
 * Terraform empties a local state before each write, and a kill can fall between the two. Its backup is from the start
 * of that run, so what the run made counts as not recorded. Returns whether that is the whole lab.
 */
export function mendEmptiedStates(lab: string, log: Log): boolean {
  if (!hadUnfinishedRun(lab)) return false;
  const [own, cluster] = [localState(stackName(lab, 'lab')), localState(stackName(lab, 'cluster'))];
  for (const at of [own, cluster].filter(staysEmpty)) {
    if (!holdsResources(readIfWhole(backupPath(at)) ?? {})) continue;
    replaceFile(at.path, readFileSync(backupPath(at)));
    log(`A killed run left ${at.path} empty, so it is restored from its backup.`);
  }
  // A backup that was discarded is a link, and says nothing of what the lab had before.
  const backup = lstatSync(backupPath(own), { throwIfNoEntry: false });
  return readIfPresent(own.path) === '' && backup?.isFile() === true && !staysEmpty(own);
}

/** The reading waits for a run that is alive, and only in the middle of a write. */
function staysEmpty(at: LocalState): boolean {
  try {
    readLocalState(at);
    return false;
  } catch {
    return readIfPresent(at.path) === '';
  }
}
