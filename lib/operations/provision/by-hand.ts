/** A run by hand can leave nodes with other steps than Terraform knows of. This note has the next deploy ask the nodes. */
import { statSync } from 'node:fs';
import { privatePath, writePrivateFile } from '../../base/private-files';

const notePath = (lab: string): string => privatePath('access', lab, 'provisioned-by-hand');

export const noteRunByHand = (lab: string): void => writePrivateFile(notePath(lab), new Date().toISOString());

export const lastRunByHand = (lab: string): number =>
  Math.floor(statSync(notePath(lab), { throwIfNoEntry: false })?.mtimeMs ?? 0);
