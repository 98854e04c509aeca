import { HoplabError } from '../../base/errors';

const LINES_SHOWN = 15;

export interface StepFailure {
  /** A line that begins with the host at fault. */
  readonly heading: string;
  readonly output: readonly string[];
}

export function stepError(failures: readonly StepFailure[], remedy: string): HoplabError {
  const lines = failures.flatMap(({ heading, output }) => [
    heading,
    ...output.slice(-LINES_SHOWN).map((line) => `    ${line}`),
  ]);
  return new HoplabError([...lines, `  Remedy: ${remedy}`].join('\n'));
}
