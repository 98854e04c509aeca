import type { ErrorCode, YAMLError } from 'yaml';
import { type Fault, PRIVATE_KEY, PRIVATE_KEY_FAULT } from '../../model/settings/schema/faults';
import { MAX_FAULTS } from '../problems';

export interface SyntaxFault extends Fault {
  readonly offset: number;
}

/** Pasted text that breaks the syntax. The parser would blame other places, or quote the private key. */
const PASTING_ACCIDENTS: readonly (readonly [RegExp, Fault])[] = [
  [PRIVATE_KEY, PRIVATE_KEY_FAULT],
  [/^```/m, { message: 'This is a Markdown fence.', mend: 'Remove the lines that start with ```.' }],
  [
    /\u00A0(?<=(?:^ *|[:-]).)/m,
    { message: 'This is a non-breaking space.', mend: 'Replace each with a plain space.' },
  ],
];

const REWORDED: Partial<Record<ErrorCode, Fault>> = {
  TAB_AS_INDENT: {
    message: 'What this line belongs to depends on how wide a tab is.',
    mend: 'Indent with spaces alone.',
  },
  MULTIPLE_DOCS: { message: 'A second YAML document starts here.', mend: 'Give each lab its own file.' },
};

/** The causes of the parser's errors, without the errors that merely follow from them. */
export function syntaxFaults(text: string, errors: readonly YAMLError[]): SyntaxFault[] {
  const accidents = PASTING_ACCIDENTS.map(([pattern, fault]) => ({ ...fault, offset: text.search(pattern) }));
  const found = accidents.filter(({ offset }) => offset >= 0);
  if (found.length > 0) return found;

  const tabs = errors.filter(({ code }) => code === 'TAB_AS_INDENT');
  return (tabs.length > 0 ? tabs : errors).slice(0, MAX_FAULTS).map(({ code, message, pos }) => ({
    offset: pos[0],
    message: `Not valid YAML: ${message.slice(0, 120)}.`,
    mend: 'Check the indentation and brackets here and just above, and quote text that holds ": ".',
    ...REWORDED[code],
  }));
}
