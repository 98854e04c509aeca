/** A run that is cut off may have made things that its state does not record. This note tells the next run to look. */
import { existsSync, rmSync } from 'node:fs';
import { privatePath, writePrivateFile } from '../../base/private-files';

const notePath = (lab: string): string => privatePath('state', `${lab}.unfinished`);

export const noteUnfinishedRun = (lab: string): void => writePrivateFile(notePath(lab), '');

export const hadUnfinishedRun = (lab: string): boolean => existsSync(notePath(lab));

export const forgetUnfinishedRun = (lab: string): void => rmSync(notePath(lab), { force: true });
