import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { EnvironmentError, parseEnvironment } from '../../../lib/environment';
import type { Environment, LocatedProblem } from '../../../lib/environment';

export const REPOSITORY = join(__dirname, '../../..');
export const MINIMAL = 'region: us-east-1\nallowFrom: [198.51.100.7]\n';

/** The minimal file, with `text` from line 3 on. */
export function labWith(text: string): Environment {
  return parseEnvironment('lab', MINIMAL + text);
}

export function tenant(keys: string): string {
  return `tenants: { a: { slot: 1, ${keys} } }`;
}

export function node(keys: string): string {
  return tenant(`nodes: { n: { ${keys} } }`);
}

export function problemsIn(text: string): readonly LocatedProblem[] {
  try {
    parseEnvironment('lab', text);
    return [];
  } catch (error) {
    if (error instanceof EnvironmentError) return error.problems;
    throw error;
  }
}

export function expectOneProblem(text: string, path: string, words: string): void {
  const problems = problemsIn(text).map((problem) => [problem.path, `${problem.message} ${problem.mend}`]);
  expect(problems).toEqual([[path, expect.stringContaining(words)]]);
}

/** Gives each test an empty folder of environments, and returns a function that fills it. */
export function useFolder(): (files: Record<string, string | Buffer>) => string {
  let folder: string;
  beforeEach(() => {
    folder = mkdtempSync(join(tmpdir(), 'hoplab-environments-'));
    jest.replaceProperty(process, 'env', { HOPLAB_ENVIRONMENTS: folder });
  });
  afterEach(() => {
    jest.restoreAllMocks();
    rmSync(folder, { recursive: true });
  });
  return (files) => {
    for (const [name, contents] of Object.entries(files)) writeFileSync(join(folder, name), contents);
    return folder;
  };
}
