import { InputError } from '../../base/errors';
import { readFile } from './files';
import { ShellReader } from './shell-reader';

export interface Variable {
  readonly name: string;
  readonly value: string;
  /** The file and line that set it. */
  readonly where: string;
  /** Whether it refers to a variable that is not set. */
  readonly incomplete: boolean;
}

const ASSIGNMENT = /^([a-z_]\w*)=([^]*)$/i;
const COMMANDS = ['export', 'unset', 'set'];
const NAME = /^[a-z_]\w*$/i;

/** The variables that sourcing a file would set, found without running it. */
export function readVariables(file: string): Map<string, Variable> {
  const variables = new Map<string, Variable>();
  const inherited = { ...process.env };
  const where = (line: number): string => `${file}:${line}`;
  const valueOf = (name: string): string | undefined => variables.get(name)?.value ?? inherited[name];

  const reader = new ShellReader(readFile(file), { where, variable: valueOf });
  while (!reader.done) {
    let command: string | undefined;
    let assigned = false;
    for (const { text, line, incomplete } of reader.command()) {
      const [, name, value = ''] = ASSIGNMENT.exec(text) ?? [];
      if (name !== undefined) {
        variables.set(name, { name, value, where: where(line), incomplete });
        assigned = true;
      } else if (assigned) {
        // After `export a=b`, a bare word is far more often the rest of an unquoted value than a name.
        throw notAnAssignment(where(line));
      } else if (command === undefined && COMMANDS.includes(text)) {
        command = text;
      } else if (command === 'unset' && NAME.test(text)) {
        variables.delete(text);
        delete inherited[text];
      } else if (command === 'export' && NAME.test(text)) {
        const passedOn = variables.has(text) ? undefined : inherited[text];
        if (passedOn) variables.set(text, { name: text, value: passedOn, where: where(line), incomplete });
      } else if (command !== 'set') {
        throw notAnAssignment(where(line));
      }
    }
  }
  return variables;
}

function notAnAssignment(where: string): InputError {
  return new InputError(
    `${where}: This is not an assignment, and hoplab runs no commands. ` +
      'Write name=value with no space around the =, and quote a value that has spaces.',
  );
}
