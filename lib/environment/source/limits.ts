import type { Fault } from '../../model/settings/schema/faults';

export const MAX_VALUES = 100_000;
const MAX_DEPTH = 20;
/** Room for 500 hosts that share 16 KB of bootCommands. */
const MAX_CHARACTERS = 10_000_000;

export const TOO_LARGE: Fault = {
  message: `With aliases expanded, the settings have over ${MAX_VALUES} values, over ${MAX_DEPTH} levels or over 10 MB of text.`,
  mend: 'Remove deep nesting, and aliases that repeat themselves or each other.',
};

/** Returns a function that counts one more value, and says whether the settings are now past a limit. */
export function sizeMeter(): (depth: number, ...texts: unknown[]) => boolean {
  let [values, characters] = [0, 0];
  return (depth, ...texts) => {
    for (const text of texts) if (typeof text === 'string') characters += text.length;
    return ++values > MAX_VALUES || depth > MAX_DEPTH || characters > MAX_CHARACTERS;
  };
}
