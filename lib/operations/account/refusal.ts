import { zip } from 'es-toolkit';
import type { Caller } from '../../clients/aws/identity';
import { type Check, DEADLINE_MS, within } from '../../lab/findings/readiness';
import { type Demands, grown } from '../../model/plan/demands';
import type { Plan } from '../../model/plan/types';
import { diskRefusals } from './disks';
import { firewallRightsCheck } from './firewall-rights';
import { machineChecks } from './machines';
import { profileChecks } from './profiles';
import { quotaChecks } from './quotas';

export interface Situation {
  readonly id: string;
  readonly caller: Caller;
  readonly avoidedZone: string;
  /** The Plan of the last deploy that built all its hosts. */
  readonly deployed?: Plan;
  /** From the state, since a deploy that failed may have grown a disk. */
  readonly diskSizes: Demands['disks'];
}

/** Why a deploy would stop half way, or empty. What AWS does not tell is no reason to refuse. */
export async function refusalOf(
  demands: Demands,
  { id, caller, avoidedZone, deployed, diskSizes }: Situation,
): Promise<string> {
  const edits = diskRefusals(demands, diskSizes, deployed);
  if (edits.length > 0)
    return [
      `AWS cannot make this edit of ${demands.lab}, so this deploy has changed nothing.`,
      ...edits,
    ].join('\n');
  const checks: Check[] = [
    ...quotaChecks(demands, Promise.resolve({ id, account: caller.account }), grown(demands, deployed), {
      withCluster: false,
    }),
    ...machineChecks(demands, Promise.resolve(avoidedZone), deployed),
    ...profileChecks(demands, deployed),
    ...(demands.dnsFirewall && !deployed?.dnsFirewall ? [firewallRightsCheck(demands, caller)] : []),
  ];
  const verdicts = await Promise.all(
    checks.map(({ run }) => within(DEADLINE_MS, run).catch(() => undefined)),
  );
  const faults = zip(checks, verdicts).flatMap(([{ name }, verdict]) =>
    verdict?.status === 'failed' ? `- ${name}: ${verdict.detail}\n  Remedy: ${verdict.remedy}` : [],
  );
  if (faults.length === 0) return '';
  return [`The account cannot take ${demands.lab}, so this deploy has changed nothing.`, ...faults].join(
    '\n',
  );
}
