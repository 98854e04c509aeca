import { HoplabError } from '../../base/errors';
import type { Log } from '../../base/log';
import { get } from '../../base/records';
import type { SshConnection } from '../../clients/ssh/connection';
import { parseImage, pathOf } from '../../hosts/registry/images';
import { mergePullSecrets } from '../../hosts/registry/pull-secret';
import { PUSH_ADDRESS, serverCommands } from '../../hosts/registry/server';
import { call, encoded, runScript } from '../../hosts/shell/script';
import { packageServersOf } from '../../hosts/systems/linux/packages';
import { REGISTRY } from '../../model/plan/names';
import type { SharedSetupLab } from '../../model/steps/lab';
import { permitLookups } from './package-lookups';
import { SetupSession } from './session';

/** Sets up the lab's own registry and copies the listed images into it. It is safe to repeat. */
export async function configureRegistry(lab: SharedSetupLab, log: Log): Promise<void> {
  const { plan, registry: tls } = lab.manifest;
  const { registryKey: key, registryPasswords: passwords } = lab.secrets;
  if (!plan.registry || 'user' in plan.registry || !tls || key === undefined) {
    throw new HoplabError(`${plan.lab} runs no registry of its own.`);
  }
  const { server, images, pullSecret } = plan.registry;
  const logins = pullSecret && mergePullSecrets([pullSecret], 'registry.pullSecret');
  const machine = get(plan.hosts, REGISTRY);
  const session = new SetupSession(lab, log);

  await session.forEach([REGISTRY], async () => {
    const host = await session.booted(REGISTRY);
    await session.setUp(machine, host);
    await permitLookups(lab.manifest, host, await packageServersOf(host));
    const settings = { port: server.port, certificate: tls.certificate, key, passwords };
    await runScript(host, 'set up the registry', serverCommands(settings));
    for (const image of images) {
      await copyImage(host, image, logins);
      log(`${REGISTRY}: copied ${image}`);
    }
    log(`${REGISTRY}: serving at ${server.host}:${server.port}`);
  });
}

export async function copyImage(host: SshConnection, image: string, logins = '{}'): Promise<void> {
  const name = parseImage(image);
  const copy = call(
    'skopeo',
    ...['--command-timeout=14m', 'copy', '--quiet', '--all', '--preserve-digests', '--retry-times=2'],
    // The second is for the loopback listener alone, which speaks no TLS.
    ...['--dest-no-creds', '--dest-tls-verify=false'],
    `docker://${name.registry}/${pathOf(name)}`,
    `docker://${PUSH_ADDRESS}/${pathOf(name)}`,
  );
  await runScript(
    host,
    `copy ${image} (check its name and registry.pullSecret, and list in dns.allow any host that is not found)`,
    [
      // In memory and with no name, the logins end with this script, however it ends.
      'logins=$(mktemp -p /dev/shm) && exec 8<>"$logins" && rm "$logins"',
      `printf %s ${encoded(logins)} | base64 -d >&8`,
      `${copy} --src-authfile=/proc/$$/fd/8`,
    ],
  );
}
