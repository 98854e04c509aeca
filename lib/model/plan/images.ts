import type { Machine } from '../settings/types';
import type { Host, ImageFilter } from './types';

const DEBIAN = '136693071363';
const CANONICAL = '099720109477';
const FEDORA = '125523088429';

const PRESETS = {
  'debian-13': { owner: DEBIAN, name: 'debian-13-<arch>-*' },
  'debian-12': { owner: DEBIAN, name: 'debian-12-<arch>-*' },
  'ubuntu-24.04': { owner: CANONICAL, name: 'ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-<arch>-server-*' },
  'windows-2025': { owner: 'amazon', name: 'Windows_Server-2025-English-Full-Base-*' },
  // The name alone also matches the testing and next streams.
  'fedora-coreos': { owner: FEDORA, name: 'fedora-coreos-*', description: 'Fedora CoreOS stable *' },
};

export function imageOf({ image, size }: Machine): Host['image'] {
  if ('id' in image) return image;
  const architecture = architectureOf(size);
  if ('owner' in image) return { owner: image.owner, name: image.name, architecture };
  const preset = PRESETS[image.preset];
  return {
    ...preset,
    name: preset.name.replace('<arch>', architecture === 'arm64' ? 'arm64' : 'amd64'),
    architecture,
  };
}

/** Names what was asked for, which stays the same when a newer image matches it. */
export function imageKey(image: Host['image']): string {
  return 'id' in image ? image.id : `${image.owner}/${image.architecture}/${image.name}`;
}

/** Graviton families have a `g` after their generation: t4g, c7gn, im4gn. */
export function architectureOf(size: string): ImageFilter['architecture'] {
  return /^(a1\.|[a-z]+\d+g)/.test(size) ? 'arm64' : 'x86_64';
}
