/** The private keys that are exported for stock ssh. Each is written once, in the folder of the one who owns it. */
import { join } from 'node:path';
import { uniq } from 'es-toolkit';
import { privatePath, writePrivateFile } from '../../base/private-files';
import { get } from '../../base/records';
import { readKeyText } from '../../base/sources';
import { publicKeyOf, tidyKey } from '../../clients/ssh/private-key';
import { accountOn, type AnyHost, hasLockedKey, isExisting, type Persona } from '../../model/plan/hosts';
import { keyIds } from '../../model/plan/names';
import type { Host, Plan } from '../../model/plan/types';
import type { StepLab } from '../../model/steps/lab';
import { holdInAgent } from './key-agent';
import { routeTo } from './routes';

/** A deployed lab, or one tenant's part of it. */
export interface ExportedLab extends StepLab<Plan> {
  /** Where its files are written. @default the lab's lasting folder */
  readonly folder?: string;
}

export function accessPath({ manifest, folder }: ExportedLab, ...parts: readonly string[]): string {
  return join(folder ?? privatePath('access', manifest.plan.lab), ...parts);
}

/** The files of the keys with which a persona logs in to a host. None means the user's own agent. */
export function keyFilesOf(lab: ExportedLab, host: AnyHost, persona: Persona): string[] {
  if (isExisting(host)) return host.key ? [fileOf(lab, host, `existing/${host.id}`)] : [];
  return keyIdsOf(lab, host, persona).map((keyId) => fileOf(lab, host, keyId));
}

/** Writes those files. For a key that is locked, it returns the socket of the agent that holds it unlocked. */
export function exportKeys(lab: ExportedLab, host: AnyHost, persona: Persona): string | undefined {
  if (!isExisting(host)) {
    for (const keyId of keyIdsOf(lab, host, persona))
      writePrivateFile(fileOf(lab, host, keyId), get(lab.secrets.privateKeys, keyId));
    return undefined;
  }
  const [file] = keyFilesOf(lab, host, persona);
  if (file === undefined) return undefined;
  const key = routeTo(lab, host.id, persona).privateKeys.join('');
  const publicKey = publicKeyOf(key);
  // By this, ssh finds a locked key in an agent, whatever the format of its file.
  writePrivateFile(`${file}.pub`, `${publicKey}\n`);
  writePrivateFile(file, hasLockedKey(host) ? tidyKey(readKeyText(host.key, `The key for ${host.id}`)) : key);
  return hasLockedKey(host) ? holdInAgent(`${file}.pub`, publicKey, key) : undefined;
}

function keyIdsOf({ manifest: { plan } }: ExportedLab, host: Host, persona: Persona): string[] {
  // `synchronize` logs in to a node as the inventory's user, whichever config is included.
  const personas: Persona[] = host.role === 'node' ? [persona, 'tenant'] : [persona];
  return uniq(personas.map((each) => accountOn(plan, host, each).keyId));
}

function fileOf(lab: ExportedLab, { tenant }: AnyHost, keyId: string): string {
  const isOperators = keyId === keyIds.operator || tenant === undefined;
  const folder = isOperators ? accessPath(lab, 'operator') : accessPath(lab, 'tenant', tenant);
  return join(folder, keyId.replaceAll('/', '.'));
}
