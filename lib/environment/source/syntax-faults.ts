import type { YAMLError } from 'yaml';
import { type Fault, PRIVATE_KEY, PRIVATE_KEY_FAULT } from '../../model/settings/schema/faults';
import { MAX_FAULTS } from '../problems';
import { TOO_LARGE } from './limits';

/** Pasted text that breaks the syntax. The parser would blame other places, or quote the private key. */
const PASTING_ACCIDENTS: readonly (readonly [RegExp, Fault])[] = [
  [PRIVATE_KEY, PRIVATE_KEY_FAULT],
  [/^```/m, { message: 'This is a Markdown fence.', mend: 'Remove the lines that start with ```.' }],
  [
    /\u00A0(?<=(?:^ *|[:-]).)/m,
    { message: 'This is a non-breaking space.', mend: 'Replace each with a plain space.' },
  ],
];

const MIXED_INDENTATION: Fault = {
  message:
    'The indentation mixes tabs and spaces, so what this line belongs to depends on how wide a tab is.',
  mend: 'Indent with spaces alone.',
};

const REWORDED: Partial<Record<YAMLError['code'], Fault>> = {
  MULTIPLE_DOCS: { message: 'A second YAML document starts here.', mend: 'Give each lab its own file.' },
  RESOURCE_EXHAUSTION: TOO_LARGE,
};

/** The causes of the parser's errors, without those that merely follow. `doubt` is where tabs became ambiguous. */
export function syntaxFaults(
  text: string,
  errors: readonly YAMLError[],
  doubt?: number,
): (Fault & { offset: number })[] {
  const accidents = PASTING_ACCIDENTS.map(([pattern, fault]) => ({ ...fault, offset: text.search(pattern) }));
  const found = accidents.filter(({ offset }) => offset >= 0);
  if (found.length > 0) return found;

  const tab = errors.find(({ code }) => code === 'TAB_AS_INDENT');
  if (tab) return [{ ...MIXED_INDENTATION, offset: doubt ?? tab.pos[0] }];
  return errors.slice(0, MAX_FAULTS).map(({ code, message, pos }) => ({
    offset: pos[0],
    message: `Not valid YAML: ${message.slice(0, 120)}.`,
    mend: 'Check the indentation and brackets here and just above, and quote text that holds ": ".',
    ...REWORDED[code],
  }));
}
