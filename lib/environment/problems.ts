import { InputError } from '../base/errors';
import { type Fault, secretFault } from '../model/settings/schema/faults';
import { type KeyPath, nearest, type Position, type SourceNode } from './source-tree';

export interface LocatedProblem extends Position {
  readonly file: string;
  /** Such as `tenants.org1.allow[0]`; empty for the file as a whole. */
  readonly path: string;
  readonly value?: string;
  readonly message: string;
  readonly mend: string;
}

/** Whether a key is one under which people type a secret. */
export function invitesSecret(key: string | number | undefined): boolean {
  return /^(password|apiKey|key|keyFile|variable|\w+Keys)$/.test(String(key));
}

const MAX_SHOWN_LENGTH = 80;
const MAX_SENTENCE_LENGTH = 600;
const MAX_SHOWN_PROBLEMS = 30;

/** Past this many, the search for more faults ends. */
export const MAX_FAULTS = 1000;

/** Everything that is wrong with one or more environment files. */
export class EnvironmentError extends InputError {
  readonly problems: readonly LocatedProblem[];

  constructor(problems: readonly LocatedProblem[]) {
    const sorted = problems.toSorted(
      (a, b) => a.file.localeCompare(b.file) || a.line - b.line || a.column - b.column,
    );
    const shown = firstOfEachFile(sorted);
    super(shown.map(formatProblem).join('\n'));
    this.problems = shown;
  }
}

function firstOfEachFile(sorted: readonly LocatedProblem[]): LocatedProblem[] {
  let count = 0;
  return sorted.flatMap((problem, index) => {
    const { file, line, column } = problem;
    count = file === sorted[index - 1]?.file ? count + 1 : 0;
    if (count !== MAX_SHOWN_PROBLEMS) return count < MAX_SHOWN_PROBLEMS ? [problem] : [];
    const message = `More faults follow. Only ${MAX_SHOWN_PROBLEMS} are shown for a file.`;
    return [{ file, line, column, path: '', message, mend: 'Mend those above, then run this again.' }];
  });
}

export function fileProblem(file: string, { message, mend }: Fault): LocatedProblem {
  return { file, line: 1, column: 1, path: '', message, mend };
}

export function fileError(file: string, message: string, mend: string): EnvironmentError {
  return new EnvironmentError([fileProblem(file, { message, mend })]);
}

export function locate(problem: Problem & Fault, root: SourceNode, file: string): LocatedProblem {
  const { node, rest } = nearest(root, problem.path);
  // A lone value may stand for a list of one.
  const missing = typeof node.value === 'string' && rest[0] === 0 ? rest.slice(1) : rest;
  const text = typeof node.value === 'string' && missing.length === 0 ? node.value : undefined;
  const position = text === undefined || problem.inKey ? (node.keyPosition ?? node.position) : node.position;
  const hidden = text === undefined || problem.secret || secretFault(text);
  return {
    file,
    ...position,
    path: formatPath([...node.path, ...missing]),
    ...(hidden ? {} : { value: shorten(text) }),
    message: asSentence(problem.message),
    mend: asSentence(problem.mend),
  };
}

export function formatPath(path: KeyPath): string {
  const steps = path.map((key) => {
    if (typeof key === 'number') return `[${key}]`;
    if (secretFault(key)) return '[...]';
    return /^[\w-]+$/.test(key) ? `.${shorten(key)}` : `[${JSON.stringify(shorten(key))}]`;
  });
  return steps.join('').replace(/^\./, '');
}

/** A sentence may quote what was typed, which can be of any length. */
function asSentence(whole: string): string {
  const text = shorten(whole, MAX_SENTENCE_LENGTH);
  return /[.?]$/.test(text) ? text : `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
}

function shorten(text: string, length = MAX_SHOWN_LENGTH): string {
  return text.length > length ? `${text.slice(0, length)}...` : text;
}

function formatProblem({ file, line, column, path, value, message, mend }: LocatedProblem): string {
  const shown = value === undefined ? '' : ` = ${/^[\w./-]+$/.test(value) ? value : JSON.stringify(value)}`;
  const subject = path === '' ? '' : `${path}${shown}: `;
  return `${file}:${line}:${column}: ${subject}${message}\n  ${mend}`;
}

/** A fault in an environment file. The loader adds the file, line and value found at `path`. */
export interface Problem {
  readonly path: KeyPath;
  readonly message: string;
  readonly mend: string;
}
