import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { HoplabError } from '../../lib/base/errors';
import { FULL_IMAGE, PAUSE_IMAGE, STOCK_IMAGE } from '../jobs/images';
import { run } from '../run';
import { SYSTEM_PATH } from '../setup/host';
import { CONTAINERD_SOCKET, NODE_DIR, SNAPSHOTS_DIR } from './settings';

// A real import would copy some 250 MB into memory, twice, at every `up`. So each imported layer holds only
// a mark, and the cached folder is then mounted over the place where containerd unpacked that mark.

const DIR = join(NODE_DIR, 'images');
const LAYERS = ['root', 'extras'] as const;

const EXECUTION_ENVIRONMENT = {
  User: '1000',
  WorkingDir: '/runner',
  Env: [`PATH=${SYSTEM_PATH}`, 'LANG=C.UTF-8'],
  Entrypoint: ['/opt/builder/bin/entrypoint', 'dumb-init'],
  Cmd: ['bash'],
};

const PAUSE = { User: '65535', Entrypoint: ['/usr/bin/dumb-init', '/usr/bin/sleep', 'infinity'] };

const IMAGES = [
  { name: STOCK_IMAGE, layers: ['root'], config: EXECUTION_ENVIRONMENT },
  { name: FULL_IMAGE, layers: ['root', 'extras'], config: EXECUTION_ENVIRONMENT },
  { name: PAUSE_IMAGE, layers: ['root'], config: PAUSE },
];

const markOf = (layer: string): string => `${layer}.mark`;
const tarOf = (layer: string): string => `${layer}.tar`;

function digestOf(layer: string): string {
  const content = readFileSync(join(DIR, tarOf(layer)));
  return `sha256:${createHash('sha256').update(content).digest('hex')}`;
}

/** Writes the images as `docker save` would, and returns the file. */
async function writeArchive(): Promise<string> {
  mkdirSync(DIR);
  for (const layer of LAYERS) {
    writeFileSync(join(DIR, markOf(layer)), '');
    await run('tar', ['-cf', tarOf(layer), markOf(layer)], { cwd: DIR });
  }
  const manifest = IMAGES.map(({ name, layers, config }, index) => {
    const rootfs = { type: 'layers', diff_ids: layers.map(digestOf) };
    const file = `${index}.json`;
    writeFileSync(join(DIR, file), JSON.stringify({ architecture: 'amd64', os: 'linux', config, rootfs }));
    return { Config: file, RepoTags: [name], Layers: layers.map(tarOf) };
  });
  writeFileSync(join(DIR, 'manifest.json'), JSON.stringify(manifest));
  await run('tar', ['-cf', `${DIR}.tar`, ...readdirSync(DIR)], { cwd: DIR });
  return `${DIR}.tar`;
}

/** Gives containerd the job images, whose layers are the folders of `jobImage`. */
export async function importImages(ctr: string, jobImage: string): Promise<void> {
  const archive = await writeArchive();
  await run(ctr, ['--address', CONTAINERD_SOCKET, '--namespace', 'k8s.io', 'images', 'import', archive]);
  const snapshots = readdirSync(SNAPSHOTS_DIR).map((id) => join(SNAPSHOTS_DIR, id, 'fs'));
  for (const layer of LAYERS) {
    const snapshot = snapshots.find((dir) => existsSync(join(dir, markOf(layer))));
    if (!snapshot) throw new HoplabError(`containerd did not unpack "${layer}" under ${SNAPSHOTS_DIR}.`);
    await run('mount', ['--bind', '--read-only', join(jobImage, layer), snapshot]);
  }
}
