import type { SshConnection } from '../../clients/ssh/connection';
import { quote } from '../../clients/ssh/shell';
import { configureCommand } from '../../lab/access/remedies';
import { type Checks, judged, type Verdict } from '../../lab/findings';
import type { Host, Plan } from '../../model/plan/types';
import type { DeployedLab } from '../../model/stored/manifest';
import { hostsBehindMirror } from '../configure/mirror-ssh';
import { expectClosed, forbiddenToMirror, sshPortsOf } from './closed-paths';

const LOGIN_TIMEOUT_MS = 120_000;

/** That tenants cannot reach the mirror is among their own hosts' checks. */
export function mirrorChecks({ manifest }: DeployedLab, host: Host, mirror: SshConnection): Checks {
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
      const said = stderr.replace(/[\s@]{2,}/g, ' ').trim();
      return code === 0 ? [] : [`${id}: ${said.slice(0, 200)}`];
    }),
  );
  const remedy = `mend any hop that failed; ${configureCommand(plan)} restores the mirror's keys`;
  return judged(failures.flat(), remedy, nodes.map(({ id }) => id).join(', '));
}
