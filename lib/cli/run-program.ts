import { type Command, CommanderError } from 'commander';
import { reportError } from '../base/errors';
import { guardOutput } from '../base/output';

/** Runs the command line. Exit 0 is success, 1 a failed check or operation, 2 bad usage or input. */
export async function runProgram(program: Command): Promise<void> {
  guardOutput();
  try {
    await program.parseAsync();
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
    else process.exitCode = reportError(error);
  }
}
