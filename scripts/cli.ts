import { Command } from 'commander';
import { addCheckCommand } from '../lib/cli/check';
import { addConfigureCommand } from '../lib/cli/configure';
import { addHookCommand } from '../lib/cli/hook';
import { runProgram } from '../lib/cli/run-program';
import { addSshCommand } from '../lib/cli/ssh';
import { addVerifyCommand } from '../lib/cli/verify';
import { addSandboxCommand } from '../sandbox/command';

const program = new Command('hoplab')
  .description('Private AWS labs from one YAML file. Deploy and destroy them with cdktf.')
  .enablePositionalOptions()
  .showHelpAfterError('(--help shows the usage)')
  .exitOverride();

addCheckCommand(program);
addVerifyCommand(program);
addSshCommand(program);
addConfigureCommand(program);
addSandboxCommand(program);
addHookCommand(program);

void runProgram(program);
