import { InputError } from '../../base/errors';
import { LONG_FILE_BYTES, readFile } from './files';

/** One line of an ssh_config, or one option of an ssh command. */
export interface Directive {
  /** In lower case. */
  readonly keyword: string;
  /** The keyword as it was written. */
  readonly spelling: string;
  /** All that follows the keyword. */
  readonly raw: string;
  readonly args: readonly string[];
  /** The first of `args`. */
  readonly value: string;
  /** The file and line. */
  readonly where: string;
  /** Set if it stands for a flag or a `user@host`, in which ssh expands nothing. */
  readonly isLiteral?: true;
}

const LINE = /^([a-z][a-z\d]*)(?:\s*=\s*|\s+|$)(.*)$/i;
const ARGUMENT = /(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\\.?|[^\s"'\\])+|["']/g;
const QUOTING = /\\(["'\\ ])|"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'/g;

export function readDirectives(file: string): Directive[] {
  return readFile(file, file, LONG_FILE_BYTES)
    .split('\n')
    .flatMap((line, index) => (/^\s*(#|$)/.test(line) ? [] : [parseDirective(line, `${file}:${index + 1}`)]));
}

export function parseDirective(line: string, where: string): Directive {
  const [, spelling, raw = ''] = LINE.exec(line.trim()) ?? [];
  if (spelling === undefined) {
    throw new InputError(`${where}: This is not a line of an ssh_config. Write a keyword and its value.`);
  }
  const keyword = spelling.toLowerCase().replace(/^(identityfile)2$/, '$1');
  // A command is quoted by the shell's rules, not by these.
  const args = keyword.endsWith('command') && raw ? [raw] : splitArguments(raw, where);
  if (!args[0]) throw new InputError(`${where}: This keyword has no value. Give one, or remove the line.`);
  return { keyword, spelling, raw, args, value: args[0], where };
}

/** The directive that a flag or a `user@host` stands for. */
export function directive(spelling: string, value: string, where: string): Directive {
  return {
    keyword: spelling.toLowerCase(),
    spelling,
    raw: value,
    args: [value],
    value,
    where,
    isLiteral: true,
  };
}

function splitArguments(raw: string, where: string): string[] {
  const args: string[] = [];
  for (const [word] of raw.matchAll(ARGUMENT)) {
    if (word.startsWith('#')) break;
    if (/^["']$/.test(word)) throw new InputError(`${where}: A quote is never closed. Close it.`);
    args.push(
      word.replace(
        QUOTING,
        (_, escaped?: string, double?: string, single?: string) =>
          escaped ?? (double ?? single ?? '').replace(/\\(["'\\])/g, '$1'),
      ),
    );
  }
  return args;
}
