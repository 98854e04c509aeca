import { join } from 'node:path';
import type { Command } from 'commander';
import { DEFAULT_OPERATOR } from './addresses';
import { sync, waitForServices } from './control';
import { execAsOperator, execOnConsole } from './enter';
import { down, up, type UpOptions } from './lifecycle';
import { cacheDir } from './setup/cache';
import { setup } from './setup/setup';
import { formatStatus, readStatus } from './status';

export function addCommand(program: Command): void {
  const sandbox = program
    .command('sandbox')
    .description('a local AWS and cluster to rehearse in (needs Linux and root)')
    .enablePositionalOptions();

  sandbox
    .command('setup')
    .description('install and cache what the sandbox needs')
    .action(async () => {
      await setup();
      console.log(`The sandbox is set up in ${cacheDir()}.`);
    });

  sandbox
    .command('up')
    .description('set up the sandbox and start it')
    .option('--operator <address>', 'the address that `exec` has on the internet', DEFAULT_OPERATOR)
    .option('--no-puppet', 'leave out Puppet Server and PuppetDB')
    .action(async (options: UpOptions) => {
      await up(options);
      console.log('The sandbox is up. Run commands in it with `hoplab sandbox exec -- <command>`.');
    });

  sandbox
    .command('exec')
    .description("run a command as the operator, against the sandbox's AWS and cluster")
    .argument('<command...>')
    .passThroughOptions()
    .action(async (command: string[]) => {
      process.exitCode = await execAsOperator(command);
    });

  sandbox
    .command('console')
    .description('run a command as root in an instance: console <instance> -- <command>')
    .argument('<instance>', 'its id or Name tag')
    .argument('<command...>')
    .action(async (instance: string, command: string[]) => {
      process.exitCode = await execOnConsole(instance, command);
    });

  sandbox
    .command('sync')
    .description('wait until every service is ready and what the AWS API says now is in force')
    .action(async () => {
      await waitForServices();
      await sync();
    });

  sandbox
    .command('status')
    .description('show services and instances')
    .option('--json', 'print JSON')
    .action(async ({ json }: { json?: boolean }) => {
      const status = await readStatus();
      console.log(json ? JSON.stringify(status, null, 2) : formatStatus(status));
    });

  sandbox
    .command('records')
    .description('list the nodes that the Puppet CA, PuppetDB and Octopus hold')
    .option('--json', 'print JSON')
    .action(async ({ json }: { json?: boolean }) => {
      const program = [
        process.execPath,
        '--require',
        require.resolve('tsx/cjs'),
        join(__dirname, 'records.ts'),
      ];
      process.exitCode = await execAsOperator([...program, ...(json ? ['--json'] : [])]);
    });

  sandbox
    .command('down')
    .description('end the sandbox and all that is in it')
    .action(async () => {
      await down();
      console.log('The sandbox is down.');
    });
}
