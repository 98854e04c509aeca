import type { SshConnection } from '../../clients/ssh/connection';
import { systemOf } from '../../hosts/systems';
import { configureCommand, deployCommand } from '../../lab/access/remedies';
import { type Checks, judged } from '../../lab/findings';
import { attachedDisks } from '../../lab/state/attached-disks';
import type { Host } from '../../model/plan/types';
import type { Manifest } from '../../model/stored/manifest';

/** That each data disk is attached, and mounted where the file says. */
export function diskChecks(manifest: Manifest, host: Host, connection: SshConnection): Checks {
  const { plan } = manifest;
  const remedy = `${deployCommand(plan)} attaches a disk, and ${configureCommand(plan)} mounts it`;
  return Object.fromEntries(
    attachedDisks(manifest, host).map((disk) => [
      `disk ${disk.name}`,
      async () => judged(await systemOf(host).disks.failure(connection, disk), remedy, disk.mount ?? 'raw'),
    ]),
  );
}
