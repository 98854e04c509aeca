import { distance } from 'fastest-levenshtein';

/** The candidate that `typed` is most likely a misspelling of, if any is close. */
export function closest(typed: string, candidates: readonly string[]): string | undefined {
  const word = simplify(typed);
  const [best] = candidates
    .filter((candidate) => word.length <= 2 * candidate.length)
    .map((candidate) => ({ candidate, edits: editsBetween(word, simplify(candidate)) }))
    .filter(({ candidate, edits }) => edits <= Math.max(1, Math.floor(candidate.length / 3)))
    .sort((a, b) => a.edits - b.edits);
  return best?.candidate;
}

/** "Did you mean ...?", or else the whole choice. */
export function suggest(typed: string, candidates: readonly string[]): string {
  const match = closest(typed, candidates);
  if (match !== undefined) return `Did you mean "${match}"?`;
  return candidates.length === 1 ? `Use "${candidates[0]}".` : `Use one of: ${candidates.join(', ')}.`;
}

function simplify(word: string): string {
  return word.toLowerCase().replace(/[-_ ]/g, '');
}

/** Levenshtein counts two swapped letters as two edits, though they are one slip. */
function editsBetween(a: string, b: string): number {
  const edits = distance(a, b);
  return edits === 2 && [...a].sort().join('') === [...b].sort().join('') ? 1 : edits;
}
