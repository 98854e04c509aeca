import { omit, sortBy } from 'es-toolkit';
import { InputError } from '../base/errors';
import { groupBy } from '../base/lists';
import { type Fault, secretFault } from '../model/settings/schema/faults';
import { type KeyPath, nearest, type SourceNode } from './source-tree';

/** A fault under a key. `locate` adds the place and the value. */
export interface Problem extends Fault {
  readonly path: KeyPath;
}

/** Settings from a file have a file, a line and a column. Those from code have only the name of their lab. */
export interface FileLocation {
  readonly file?: string;
  readonly line?: number;
  readonly column?: number;
  readonly lab?: string;
}

/** Settings that have been read, and not yet checked. */
export interface SettingsSource {
  readonly root: SourceNode;
  /** Faults that still leave a tree to check, such as a key given twice. */
  readonly problems: readonly LocatedProblem[];
  readonly placeOf: (path: KeyPath, inKey: boolean) => FileLocation;
}

export interface LocatedProblem extends FileLocation {
  /** Such as `tenants.org1.allow[0]`; empty for the settings as a whole. */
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
/** A sentence may quote what was typed, which can be of any length. */
const MAX_SENTENCE_LENGTH = 600;
const MAX_SHOWN_PROBLEMS = 30;

/** Past this many, the search for more faults ends. */
export const MAX_FAULTS = 1000;

/** Everything that is wrong with the settings of one or more labs. */
export class EnvironmentError extends InputError {
  readonly problems: readonly LocatedProblem[];

  constructor(problems: readonly LocatedProblem[]) {
    const byFile = groupBy(sortBy(problems, ['file', 'line', 'column']), ({ file }) => file ?? '');
    const shown = [...byFile.values()].flatMap(firstOf);
    super(shown.map(formatProblem).join('\n'));
    this.problems = shown;
  }
}

function firstOf(problems: readonly LocatedProblem[]): readonly LocatedProblem[] {
  const next = problems[MAX_SHOWN_PROBLEMS];
  if (!next) return problems;
  const message = `More faults follow. Only ${MAX_SHOWN_PROBLEMS} are shown for a lab.`;
  const more = {
    ...omit(next, ['value']),
    path: '',
    message,
    mend: 'Mend those above, then run this again.',
  };
  return [...problems.slice(0, MAX_SHOWN_PROBLEMS), more];
}

export function fileError(file: string, message: string, mend: string): EnvironmentError {
  return new EnvironmentError([{ file, line: 1, column: 1, path: '', message, mend }]);
}

export function locate(problem: Problem, { root, placeOf }: SettingsSource): LocatedProblem {
  const { node, rest } = nearest(root, problem.path);
  // A lone value may stand for a list of one.
  const missing = typeof node.value === 'string' && rest[0] === 0 ? rest.slice(1) : rest;
  const text = typeof node.value === 'string' && missing.length === 0 ? node.value : undefined;
  const hidden = text === undefined || problem.secret || secretFault(text);
  return {
    ...placeOf(node.path, text === undefined || problem.inKey === true),
    path: formatPath([...node.path, ...missing]),
    ...(hidden ? {} : { value: shorten(text) }),
    message: shorten(problem.message, MAX_SENTENCE_LENGTH),
    mend: shorten(problem.mend, MAX_SENTENCE_LENGTH),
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

function shorten(text: string, length = MAX_SHOWN_LENGTH): string {
  return text.length > length ? `${text.slice(0, length)}...` : text;
}

function formatProblem({ file, line, column, lab, path, value, message, mend }: LocatedProblem): string {
  const shown = value === undefined ? '' : ` = ${/^[\w./-]+$/.test(value) ? value : JSON.stringify(value)}`;
  const subject = path === '' ? '' : `${path}${shown}: `;
  const place = file === undefined ? `defineLab(${JSON.stringify(lab)})` : `${file}:${line}:${column}`;
  return `${place}: ${subject}${message}\n  ${mend}`;
}
