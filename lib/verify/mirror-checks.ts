import { configureCommand } from '../access/remedies';
import { hostsBehindMirror } from '../configure/mirror-ssh';
import type { Lab } from '../manifest/types';
import type { Host, Plan } from '../plan/types';
import type { SshConnection } from '../ssh/connection';
import { quote } from '../ssh/shell';
import { expectClosed, forbiddenToMirror, sshPortsOf } from './closed-paths';
import { type Checks, failed, passed, type Verdict } from './findings';

const LOGIN_TIMEOUT_MS = 120_000;

/** That tenants cannot reach the mirror is among their own hosts' checks. */
export function mirrorChecks({ manifest }: Lab, host: Host, mirror: SshConnection): Checks {
  const { plan } = manifest;
  return {
    'reaches nodes': () => reachesNodes(plan, mirror),
    'no shortcut': () => expectClosed(plan, mirror, sshPortsOf(manifest, forbiddenToMirror(plan, host))),
  };
}

/** With its own ssh and keys, to one node of each tenant. */
async function reachesNodes(plan: Plan, mirror: SshConnection): Promise<Verdict> {
  const nodes = Object.values(plan.tenants).flatMap(
    (tenant) => hostsBehindMirror(plan, tenant).find(({ role }) => role === 'node') ?? [],
  );
  const failures = await Promise.all(
    nodes.map(async ({ id, fqdn }) => {
      const { code, stderr } = await mirror.exec(`ssh -o BatchMode=yes ${quote(fqdn)} exit`, {
        timeoutMs: LOGIN_TIMEOUT_MS,
      });
      return code === 0
        ? []
        : [
            `${id}: ${stderr
              .replace(/[\s@]{2,}/g, ' ')
              .trim()
              .slice(0, 200)}`,
          ];
    }),
  );
  return failures.flat().length === 0
    ? passed(nodes.map(({ id }) => id).join(', '))
    : failed(
        failures.flat().join('; '),
        `mend any hop that failed; ${configureCommand(plan)} restores the mirror's keys`,
      );
}
