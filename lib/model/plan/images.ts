import { PRESETS, RED_HAT } from '../settings/systems';
import type { Machine } from '../settings/types';
import type { Host, ImageFilter } from './types';

export function imageOf({ image, size }: Machine): Host['image'] {
  if ('id' in image) return image;
  const architecture = architectureOf(size);
  if ('owner' in image) return { owner: image.owner, name: image.name, architecture };
  const preset = PRESETS[image.preset].filter;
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

/** Whether AWS adds RHEL's fee to the instance. Of an image that is named by its id, nothing is known. */
export function paysForRhel({ image }: Pick<Host, 'image'>): boolean {
  // Red Hat's Access images are for a subscription of one's own.
  return 'owner' in image && image.owner === RED_HAT && !image.name.includes('-Access');
}

/** Graviton families have a `g` after their generation: t4g, c7gn, im4gn. */
export function architectureOf(size: string): ImageFilter['architecture'] {
  return /^(a1\.|[a-z]+\d+g)/.test(size) ? 'arm64' : 'x86_64';
}
