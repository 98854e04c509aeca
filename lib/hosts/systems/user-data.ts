import type { Host } from '../../model/plan/types';
import { systemOf } from '.';
import { keysConfig, USER_DATA_HEADER } from './linux/cloud-config';

/** The size of the user data as Terraform will render it, with Ed25519 keys. */
export function userDataBytes(host: Host): number {
  const publicKeys = { firstBootPublic: 'k'.repeat(82), operatorPublic: 'k'.repeat(82) };
  const data = systemOf(host).userData(host, { ...publicKeys, firstBootPrivateBase64: 'k'.repeat(560) });
  if ('text' in data) return Buffer.byteLength(data.text);
  if ('ignition' in data) return Buffer.byteLength(JSON.stringify(data.ignition));
  const config = { ...data.cloudConfig, ...keysConfig({ ...publicKeys, firstBootPrivate: 'k'.repeat(430) }) };
  // Terraform's jsonencode writes these as six-character escapes.
  return Buffer.byteLength(
    USER_DATA_HEADER + JSON.stringify(config).replace(/[<>&\u2028\u2029]/g, 'u'.repeat(6)),
  );
}
