import { imageKey } from '../../model/plan/images';
import type { Host } from '../../model/plan/types';
import { hostConfig, keysConfig, USER_DATA_HEADER } from './linux/cloud-config';
import { ignitionConfig } from './linux/ignition';
import { type WindowsBootKeys, windowsUserData } from './windows/user-data';

export function windowsBootstrap(host: Host, keys: WindowsBootKeys): string {
  return windowsUserData({ ...host, image: imageKey(host.image) }, keys);
}

/** The size of the user data as Terraform will render it, with Ed25519 keys. */
export function userDataBytes(host: Host): number {
  const publicKeys = { firstBootPublic: 'k'.repeat(82), operatorPublic: 'k'.repeat(82) };
  const encodedKeys = { ...publicKeys, firstBootPrivateBase64: 'k'.repeat(560) };
  if (host.os === 'windows') return Buffer.byteLength(windowsBootstrap(host, encodedKeys));
  if (host.coreOs) return Buffer.byteLength(JSON.stringify(ignitionConfig(host, encodedKeys)));
  const config = { ...hostConfig(host), ...keysConfig({ ...publicKeys, firstBootPrivate: 'k'.repeat(430) }) };
  // Terraform's jsonencode writes these as six-character escapes.
  return Buffer.byteLength(
    USER_DATA_HEADER + JSON.stringify(config).replace(/[<>&\u2028\u2029]/g, 'u'.repeat(6)),
  );
}
