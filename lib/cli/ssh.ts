import { spawnSync } from 'node:child_process';
import { relative } from 'node:path';
import type { Command } from 'commander';
import { writeSshConfig } from '../access/ssh-config';
import { HoplabError, InputError } from '../errors';
import { readLab } from '../manifest/state';
import type { Host, Plan } from '../plan/types';

export function addCommand(program: Command): void {
  program
    .command('ssh')
    .description("log in to a host with OpenSSH, as the lab's operator")
    .argument('<env>', 'the lab')
    .argument('<host>', 'proxy, <tenant>/hop<n> or <tenant>/<node>')
    .argument('[command...]', 'what to run there, after --')
    .option('--as-tenant', "use the tenant's keys and accounts")
    .action((name: string, hostName: string, command: string[], { asTenant }: { asTenant?: boolean }) => {
      const lab = readLab(name);
      const { fqdn } = findHost(lab.manifest.plan, hostName);
      // Relative, because ProxyJump pastes this path into a shell command unquoted.
      const config = relative('.', writeSshConfig(lab, asTenant ? 'tenant' : 'operator'));
      const { status, error } = spawnSync('ssh', ['-F', config, '--', fqdn, ...command], {
        stdio: 'inherit',
      });
      if (error) throw new HoplabError(`Cannot start ssh (${error.message}). Install the OpenSSH client.`);
      process.exitCode = status ?? 1;
    });
}

/** By id, by DNS name, or by its last part where only one host has that. */
function findHost(plan: Plan, name: string): Host {
  const hosts = Object.values(plan.hosts);
  const exact = hosts.filter(({ id, fqdn }) => name === id || name === fqdn);
  const matches = exact.length > 0 ? exact : hosts.filter(({ id }) => id.endsWith(`/${name}`));
  if (matches.length === 1 && matches[0]) return matches[0];
  const choices = (matches.length > 0 ? matches : hosts).map(({ id }) => id).join(', ');
  throw new InputError(
    `"${name}" names ${matches.length > 0 ? 'several hosts' : 'no host'} of ${plan.lab}. Use one of: ${choices}`,
  );
}
