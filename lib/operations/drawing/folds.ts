/** Ways to draw several boxes as one, for a lab that is too large to draw in full. */
import type { Box, Section } from './types';

export interface Fold {
  /** What the picture says of itself. */
  readonly note?: string;
  /** Of the boxes of a tenant's section, those with the same key are drawn as one, across a zone. */
  readonly keysOf: (section: Section) => string[];
  /** Whether tenants lose their frames, and outsiders with the same purposes are one. */
  readonly joinsTenants?: true;
  /** How many lines a label may have. */
  readonly lines: number;
}

/** The private hops before the last have the same paths. One with a fault stands alone. */
function middleHops({ boxes }: Section): string[] {
  const stateOf = (box: Box | undefined, next: Box | undefined): string | undefined => {
    if (box?.kind !== 'hop' || box.tier !== 'private' || next?.kind !== 'hop' || next.tier !== 'private')
      return undefined;
    const status = box.members[0]?.mark?.status;
    return status === 'failed' || box.group === 'failed' ? undefined : String(status);
  };
  let key = '';
  return boxes.map((box, index) => {
    const state = stateOf(box, boxes[index + 1]);
    if (state === undefined || state !== stateOf(boxes[index - 1], box)) key = box.id;
    return key;
  });
}

const byZone = (lines: number): Fold => ({
  note: 'Folded: the tenants of a zone share their boxes, but not their paths. An arrow holds for some of the hosts in a box.',
  keysOf: ({ boxes }) => boxes.map(({ tier, kind }) => `${tier} ${kind === 'named' ? 'nodes' : kind}`),
  joinsTenants: true,
  lines,
});

/** From the finest. The size of the last does not depend on the lab's. */
export const FOLDS: readonly Fold[] = [
  { keysOf: ({ boxes }) => boxes.map(({ id }) => id), lines: Infinity },
  { note: 'Folded: the middle hops of a chain share a box.', keysOf: middleHops, lines: Infinity },
  {
    note: "Folded: a tenant's private hosts share a box. An arrow holds for some of the hosts in a box.",
    keysOf: ({ tenant, boxes }) => boxes.map(({ tier }) => `${tenant} ${tier}`),
    lines: Infinity,
  },
  ...[60, 12, 2].map(byZone),
];
