import type { z } from 'zod';
import { byName, integer, section, text } from './fields';
import { oneLine } from './free-text';
import { plainName } from './names';

const diskSection = section({
  sizeGb: integer(1, 16384).describe('The size in GB. It can grow, and never shrink.'),
  mount: text(oneLine(255))
    .optional()
    .describe('Where it is mounted: a path, or a drive letter on Windows. A raw disk if left out.'),
});

export type Disk = z.output<typeof diskSection>;

export const disks = byName(plainName, diskSection)
  .optional()
  .describe("Encrypted data disks, by name. They outlive the node's replacement.");
