import type { z } from 'zod';
import { byName, integer, section, text, type TextRule } from './fields';
import { plainName } from './names';

/** A Nitro instance has 28 attachments for its volumes and interfaces, and this leaves room for the user's own. */
export const MAX_DISKS = 16;
const MAX_PATH = 200;

/** A drive letter comes out as one capital, and a path with no slash at its end. Nothing in either needs quoting in fstab. */
const mountPlace: TextRule = (typed) => {
  if (/^[a-z](:[\\/]?)?$/i.test(typed)) return typed.charAt(0).toUpperCase();
  const isPlain = /^\/[\w.+@/-]*$/.test(typed) && !/\/\.\.?(\/|$)/.test(typed);
  if (isPlain && typed.length <= MAX_PATH) return `/${typed.split('/').filter(Boolean).join('/')}`;
  return {
    message: 'Not a place to mount a disk.',
    mend: `Write an absolute path like /srv/data, of up to ${MAX_PATH} letters, digits and "_.+@-". On Windows, write a drive letter like D.`,
  };
};

const diskSection = section({
  sizeGb: integer(1, 16384).describe('The size in GB. It can grow, and never shrink.'),
  mount: text(mountPlace)
    .optional()
    .describe('Where it is mounted: a path, or a drive letter on Windows. A raw disk if left out.'),
});

export type Disk = z.output<typeof diskSection>;

export const disks = byName(plainName, diskSection)
  .optional()
  .describe("Encrypted data disks, by name. They outlive the node's replacement.");
