import { HoplabError } from '../../base/errors';

const LINES_SHOWN = 15;

export interface Failure {
  /** A line that begins with the host at fault. */
  readonly heading: string;
  readonly output: readonly string[];
}

export function stepError(failures: readonly Failure[], remedy: string): HoplabError {
  const lines = failures.flatMap(({ heading, output }) => [
    heading,
    ...output.slice(-LINES_SHOWN).map((line) => `    ${line}`),
  ]);
  return new HoplabError([...lines, `  Remedy: ${remedy}`].join('\n'));
}
