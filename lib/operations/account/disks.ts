import type { Demands } from '../../model/plan/demands';
import type { Plan } from '../../model/plan/types';

/** The edits of a deployed disk that AWS cannot make. Each is a line, and a line with its remedy. */
export function diskRefusals({ disks, kmsKey }: Demands, sizes: Demands['disks'], deployed?: Plan): string[] {
  const staying = Object.entries(sizes).filter(([id]) => Object.hasOwn(disks, id));
  const shrunk = staying.flatMap(([id, sizeGb]) =>
    (disks[id] ?? 0) < sizeGb
      ? `- ${id} has ${sizeGb} GB, and a disk cannot shrink to ${disks[id]}.\n` +
        `  Remedy: write "sizeGb: ${sizeGb}" or more. For a smaller disk, add one under another name, copy the files, and remove this one`
      : [],
  );
  // Terraform would replace the volumes. With no key in the file, it leaves them under the one that they have.
  if (!deployed || staying.length === 0 || kmsKey === undefined || kmsKey === deployed.kmsKey) return shrunk;
  return [
    ...shrunk,
    `- AWS cannot change a volume's key, so a new kmsKey would erase ${staying.map(([id]) => id).join(', ')}.\n` +
      '  Remedy: leave kmsKey as it was, or save the files and remove these disks first',
  ];
}
