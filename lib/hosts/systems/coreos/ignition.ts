import { imageKey } from '../../../model/plan/images';
import { OPERATOR_USER } from '../../../model/plan/names';
import type { Host } from '../../../model/plan/types';
import { HOST_KEY_FILE } from '../linux/cloud-config';
import type { BootKeys } from '../types';

/*
 * This is frozen: any change to what it renders replaces every running CoreOS host. It only lets the
 * operator in, and needs no network. All else belongs in the set-up.
 */

/** Where Ignition puts an account's keys, from its home. */
export const IGNITION_KEYS_FILE = '.ssh/authorized_keys.d/ignition';

/** sshd derives the public host key from the private one. */
export function ignitionConfig(host: Host, keys: BootKeys): object {
  return {
    ignition: { version: '3.3.0' },
    passwd: { users: [{ name: OPERATOR_USER, sshAuthorizedKeys: [keys.operatorPublic] }] },
    storage: {
      files: [
        file(HOST_KEY_FILE, 0o600, keys.firstBootPrivateBase64),
        textFile('/etc/ssh/sshd_config.d/00-hoplab-boot.conf', 0o644, `HostKey ${HOST_KEY_FILE}`),
        textFile('/etc/sudoers.d/hoplab', 0o440, `${OPERATOR_USER} ALL=(ALL) NOPASSWD:ALL`),
        // Terraform ignores newer images. This line makes a choice of another image replace the host.
        textFile('/etc/hoplab/image', 0o644, imageKey(host.image)),
        // Zincati reboots for each update, which would cut every tenant's downloads.
        textFile('/etc/zincati/config.d/90-hoplab.toml', 0o644, '[updates]\nenabled = false'),
      ],
    },
  };
}

function file(path: string, mode: number, base64: string): object {
  return { path, mode, contents: { source: `data:;base64,${base64}` } };
}

function textFile(path: string, mode: number, text: string): object {
  return file(path, mode, Buffer.from(`${text}\n`).toString('base64'));
}
