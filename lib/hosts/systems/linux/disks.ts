import { packageText } from '../../../base/package-files';
import type { SshConnection } from '../../../clients/ssh/connection';
import { call, runScript } from '../../shell/script';
import type { DiskManager } from '../types';

/** Folders that the system fills or mounts by itself, with all that is in them. */
const SYSTEM_TREES =
  /^\/(bin|boot|dev|etc|lib|lib64|proc|run|sbin|sys|tmp|usr(?!\/local\/)|var\/(run|lock|lib\/(apt|cloud|dnf|dpkg|hoplab|rpm|systemd)))(\/|$)/;
/** These hold the system's files too, but a disk may go in a new folder inside one. */
const SYSTEM_FOLDERS = ['/', '/home', '/root', '/var', '/var/cache', '/var/lib', '/var/log'];

const run = (node: SshConnection, task: string, commands: readonly string[]): Promise<string> =>
  runScript(node, task, [packageText('lib/hosts/systems/linux/disks.sh'), ...commands]);

export const linuxDisks: DiskManager = {
  mountFault(mount, users) {
    if (!mount.startsWith('/'))
      return { message: 'Only Windows has drive letters.', mend: 'Write an absolute path, like /srv/data.' };
    if (users.some((user) => mount === `/home/${user}`))
      return {
        message: "A disk here would hide that account's home, and the keys in it.",
        mend: `Mount it at a folder inside, like ${mount}/data.`,
      };
    if (!SYSTEM_TREES.test(mount) && !SYSTEM_FOLDERS.includes(mount)) return undefined;
    return {
      message: 'The system keeps its own files here.',
      mend: 'Mount the disk at a new folder, like /srv/data. For a larger root disk, set diskGb.',
    };
  },

  async setUp(node, disks, waitSeconds) {
    const mounts = disks.flatMap(({ volume, mount }) => (mount ? `${volume.id}=${mount}` : []));
    await run(node, 'set up its disks', [
      call('keep_only_mounts', ...mounts),
      ...disks.flatMap(({ name, volume, sizeGb, mount, isBlank }) => [
        `device=$(${call('await_device', volume.id, volume.device, String(sizeGb), String(waitSeconds))})`,
        `${call('link_disk', name)} "$device"`,
        ...(mount ? [call('mount_disk', name, volume.id, mount, isBlank ? 'blank' : 'used')] : []),
      ]),
    ]);
  },

  async release(node, { name, volume }) {
    await run(node, `unmount its disk ${name}`, [call('release_disk', name, volume.id, volume.device)]);
  },

  async failure(node, { name, volume, mount = '' }) {
    const command = call('disk_failure', name, volume.id, volume.device, mount);
    return (await run(node, `check its disk ${name}`, [command])).trim() || undefined;
  },
};
