import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../lib/base/package-files';
import { PUPPET_ENDPOINT, PUPPETDB_ENDPOINT, SERVERS } from '../addresses';
import { run } from '../run';
import { PUPPET_FILES, type PuppetSettings, statePath } from '../state';
import { Service } from './service';

const MOUNT_SCRIPT = packagePath('sandbox/puppet/mount.sh');
const DIR = '/run/puppet';
const ROOT = join(DIR, 'root');

function serve(name: string, endpoint: string, ...args: string[]): Service {
  // Java looks up its host's name, and the root knows no machine's.
  const script = 'hostname localhost && exec chroot "$@"';
  const command = ['sh', '-c', script, name, ROOT, 'serve', name, ...args];
  return new Service(name, endpoint, 'unshare', ['--uts', ...command]);
}

/** Starts Puppet Server and PuppetDB. They take long, so this returns while they are starting. */
export async function startPuppet({ root, state }: PuppetSettings): Promise<Service[]> {
  await run('sh', [MOUNT_SCRIPT, DIR, root, join(state, 'layer')]);
  copyFileSync(join(ROOT, 'client/ca.crt'), statePath(PUPPET_FILES.PUPPET_CA));
  copyFileSync(join(ROOT, 'client/hoplab.crt'), statePath(PUPPET_FILES.PUPPET_CERT));
  copyFileSync(join(ROOT, 'client/hoplab.key'), statePath(PUPPET_FILES.PUPPET_KEY));
  const [ca, cert, key] = Object.values(PUPPET_FILES).map((file) => readFileSync(statePath(file)));

  const database = serve('postgresql', 'postgresql://127.0.0.1:5432');
  const servers = [serve('puppetdb', PUPPETDB_ENDPOINT, 'services'), serve('puppetserver', PUPPET_ENDPOINT)];
  for (const server of servers) {
    // The daemon has the machine's resolver, which knows none of the sandbox's names.
    const host = new URL(server.status().endpoint).hostname;
    const options = { ca, cert, key, hostname: SERVERS[host], headers: { host } };
    server.readyLater('/status/v1/simple', options);
  }
  return [database, ...servers];
}
