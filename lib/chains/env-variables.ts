import { InputError } from '../errors';
import { readFile } from './files';
import { ShellReader, type Word } from './shell-reader';

export interface Variable {
  readonly name: string;
  readonly value: string;
  /** The file and line that set it. */
  readonly where: string;
  /** Whether it refers to a variable that is not set. */
  readonly incomplete: boolean;
}

const ASSIGNMENT = /^([a-z_]\w*)=([^]*)$/i;
const NAME = /^[a-z_]\w*$/i;

/** The variables that sourcing a file would set, found without running it. */
export function readVariables(file: string): Map<string, Variable> {
  const variables = new Map<string, Variable>();
  const inherited = { ...process.env };
  const where = (line: number): string => `${file}:${line}`;
  const valueOf = (name: string): string | undefined => variables.get(name)?.value ?? inherited[name];

  const apply = (command: string | undefined, { text, line, incomplete }: Word): void => {
    const [, name, value = ''] = ASSIGNMENT.exec(text) ?? [];
    if (name !== undefined) {
      variables.set(name, { name, value, where: where(line), incomplete });
    } else if (command === 'unset' && NAME.test(text)) {
      variables.delete(text);
      delete inherited[text];
    } else if (command === 'export' && NAME.test(text) && valueOf(text) !== undefined) {
      if (!variables.has(text)) apply(command, { text: `${text}=${valueOf(text)}`, line, incomplete });
    } else if (command !== 'set') {
      throw new InputError(
        `${where(line)}: This is not an assignment, and hoplab runs no commands. ` +
          'Write name=value with no space around the =, and quote a value that has spaces.',
      );
    }
  };

  const reader = new ShellReader(readFile(file), { where, variable: valueOf });
  while (!reader.done) {
    let command: string | undefined;
    for (const word of reader.command()) {
      if (command === undefined && ['export', 'unset', 'set'].includes(word.text)) command = word.text;
      else apply(command, word);
    }
  }
  return variables;
}
