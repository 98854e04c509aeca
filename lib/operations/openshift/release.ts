import { HoplabError } from '../../base/errors';
import { registryName } from '../../hosts/registry/client';
import { probeRegistry } from '../verify/registry-checks';
import { imageDigestSources } from './images';
import type { InstallerHost } from './installer-host';

/** Says now what the bootstrap machine would show only after the installer's 20 minutes of waiting for the API. */
export async function requireRelease(host: InstallerHost): Promise<void> {
  const { lab, registry } = host.lab.manifest.plan;
  if (!registry) return;
  const version = await host.call(
    'ask openshift-install for its release',
    'run_program',
    'openshift-install',
    'version',
  );
  const [, source, reference = ''] = /^release image (\S+)@(sha256:\w+)$/m.exec(version) ?? [];
  const mirrors = imageDigestSources(host.lab)?.find((entry) => entry.source === source)?.mirrors ?? [];
  const prefix = `${registryName(registry.server)}/`;
  if (mirrors.length === 0 || !mirrors.every((mirror) => mirror.startsWith(prefix))) {
    return host.log(
      "Warning: the release is not mirrored in the lab's registry, so hoplab has not looked for it.",
    );
  }

  const faults: string[] = [];
  for (const mirror of mirrors) {
    const image = { repository: mirror.slice(prefix.length), reference };
    const { code, detail } = await host.retrying((connection) =>
      probeRegistry(connection, registry, 'pull', image),
    );
    if (code === 0) return host.log(`The release is in ${mirror}.`);
    faults.push(`  ${detail}`);
  }
  throw new HoplabError(
    [
      `The release ${source}@${reference} cannot be pulled from the registry, so nothing was made in AWS.`,
      ...faults,
      `Remedy: copy this very version with \`oc mirror\`, as docs/registry.md shows. If the registry refuses the login, run: npx hoplab configure ${lab}`,
    ].join('\n'),
  );
}
