import type { Command } from 'commander';
import { HoplabError, InputError } from '../base/errors';
import { SshError } from '../clients/ssh/errors';
import { openSession } from '../clients/ssh/ssm/session';
import { sessionRemedy } from '../lab/access/ssm-remedies';

export function addCommand(program: Command): void {
  program
    .command('ssm-proxy', { hidden: true })
    .description("ssh's ProxyCommand for a host behind Session Manager. It reads no state")
    .argument('<region>')
    .argument('<instance>')
    .argument('<port>')
    .option('--role <arn>', 'a role to assume')
    .action(async (region: string, instanceId: string, digits: string, { role }: { role?: string }) => {
      const port = Number(digits);
      if (!/^\d+$/.test(digits) || port < 1 || port > 65535)
        throw new InputError(`"${digits}" is no port. Use one from 1 to 65535.`);
      const stop = new AbortController();
      // ssh ends its ProxyCommand with SIGHUP, and the session has yet to be terminated.
      for (const signal of ['SIGHUP', 'SIGINT', 'SIGTERM']) process.on(signal, () => stop.abort());
      process.stdout.on('error', () => stop.abort());
      try {
        const session = await openSession(
          { name: instanceId, port, session: { region, role, instanceId } },
          stop.signal,
        );
        session.once('close', () => process.stdin.destroy());
        process.stdin.pipe(session).pipe(process.stdout);
      } catch (error) {
        if (stop.signal.aborted) return;
        const remedy = error instanceof SshError && sessionRemedy(error.failure);
        throw remedy ? new HoplabError(`${error.message}\n  Remedy: ${remedy}`) : error;
      }
    });
}
