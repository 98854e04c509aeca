import { mkdirSync, readdirSync, readFileSync, rmdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../lib/base/package-files';
import { PUPPET_HOST, PUPPETDB_ADDRESS, PUPPETDB_HOST, SERVERS } from '../addresses';
import { run } from '../run';
import { type Artifact, artifactDir } from './cache';
import { ISOLATION } from './debian';
import { SYSTEM_PATH } from './host';
import { puppetRoot } from './puppet-root';

const SOURCES = packagePath('sandbox/puppet');

const HOSTS = [PUPPET_HOST, PUPPETDB_HOST].map((host) => `${SERVERS[host]} ${host}\n`).join('');

function contentsOf(dir: string): string[][] {
  const paths = readdirSync(dir, { recursive: true, encoding: 'utf8' }).sort();
  return paths
    .filter((path) => statSync(join(dir, path)).isFile())
    .map((path) => [path, readFileSync(join(dir, path), 'utf8')]);
}

/** Its folder `layer` goes over the Puppet root, and has the client's PEM files in `client`. */
export const puppetState: Artifact = {
  name: 'puppet-state',
  description: "the Puppet servers' settings, CA and database",
  recipe: { root: puppetRoot.recipe, HOSTS, files: contentsOf(SOURCES) },
  async build(dir) {
    mkdirSync(join(dir, 'layer/etc'), { recursive: true });
    writeFileSync(join(dir, 'layer/etc/hosts'), `127.0.0.1 localhost\n${HOSTS}`);
    const script = ['sh', join(SOURCES, 'build.sh'), dir, artifactDir(puppetRoot), PUPPETDB_ADDRESS];
    await run('unshare', [...ISOLATION, '--net', '--uts', ...script], {
      env: { PATH: SYSTEM_PATH, LANG: 'C.UTF-8', HOME: '/root' },
      timeoutMs: 10 * 60_000,
    });
    rmdirSync(join(dir, 'mount'));
  },
};
