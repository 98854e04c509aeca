import { HoplabError, InputError, messageOf } from '../../base/errors';
import { admitted } from '../../lab/access/admission';
import type { Finding } from '../../lab/findings';
import { readLab } from '../../lab/state/lab';
import { usersStack } from '../../lab/state/noted-stacks';
import { holdsResources, readState } from '../../lab/state/read';
import { buildPlan } from '../../model/plan';
import type { Environment } from '../../model/settings/types';
import { AWS_ONLY_VARIABLE, isSwitchedOn, KEEP_VARIABLE } from '../../model/steps/switches';
import { runLab } from '../deploy';
import { checkLab } from '../deploy/checks';
import type { RunOptions } from '../deploy/types';
import { sweepStrays } from '../sweep/strays';
import { summaryLine } from '../verify/report';
import { verify } from '../verify/run';
import type { Phase, RecreateReport } from './report';

const VERIFY_WAIT_MS = 60_000;

/** Each returns what to say of it. */
type Phases = Record<string, () => Promise<string | void>>;

/** Destroys, deploys and verifies a lab, or only `hosts`. The first failure skips the rest. */
export async function recreate(environment: Environment, hosts?: readonly string[]): Promise<RecreateReport> {
  if (isSwitchedOn(AWS_ONLY_VARIABLE))
    throw new InputError(`${AWS_ONLY_VARIABLE} is for a destroy alone. Unset it.`);
  const plan = buildPlan(environment);
  const { lab } = plan;
  let findings: readonly Finding[] = [];
  // A destroy of a user's stack would take their own resources too.
  const replaced = hosts ?? (usersStack(lab) && Object.keys(plan.hosts));
  const phases = await runInTurn({
    check: async () => {
      await checkLab(plan, 'destroy');
    },
    sweep: () => sweep(environment, hosts === undefined),
    ...(replaced ? { replace: () => replace(lab, replaced) } : { destroy: () => destroy(lab) }),
    deploy: () => run(lab, { action: 'deploy' }),
    verify: async () => {
      const deployed = await readLab(lab);
      const report = await admitted(deployed, () =>
        verify(deployed, { format: 'plain', waitMs: VERIFY_WAIT_MS }, console.error),
      );
      findings = report.findings;
      if (!report.ok) throw new HoplabError(summaryLine(report));
      return `${findings.length} checks`;
    },
  });
  const seconds = tenths(phases.reduce((sum, phase) => sum + phase.seconds, 0));
  return { lab, ok: phases.every(({ status }) => status === 'passed'), seconds, phases, findings };
}

async function runInTurn(phases: Phases): Promise<Phase[]> {
  const done: Phase[] = [];
  for (const [name, work] of Object.entries(phases)) {
    if (done.some(({ status }) => status === 'failed')) {
      done.push({ name, status: 'skipped', seconds: 0 });
      continue;
    }
    console.error(`==> ${name}`);
    const started = Date.now();
    const outcome = await work().then(
      (detail) => ({ status: 'passed' as const, ...(detail ? { detail } : {}) }),
      (error: unknown) => ({ status: 'failed' as const, detail: messageOf(error) }),
    );
    done.push({ name, seconds: tenths((Date.now() - started) / 1000), ...outcome });
  }
  return done;
}

/** What a killed run made and did not record would block the destroy or the deploy. */
async function sweep(environment: Environment, mayTakeAll: boolean): Promise<string> {
  if (!environment.state) return 'not with local state; after a killed run, use hoplab sweep';
  return `${await sweepStrays(environment, console.error, { mayTakeAll })} strays removed`;
}

async function destroy(lab: string): Promise<string | void> {
  const states = await Promise.all([readState(lab, 'lab'), readState(lab, 'cluster')]);
  if (!states.some(holdsResources)) return 'the lab was absent';
  // Job templates keep their inventory and credentials, which the deploy updates.
  await run(lab, { action: 'destroy', variables: { [KEEP_VARIABLE]: '1' } });
}

async function replace(lab: string, hosts: readonly string[]): Promise<string> {
  await run(lab, { action: 'deploy', part: 'lab', replace: hosts });
  return hosts.join(', ');
}

/** Its report has stdout to itself. */
async function run(lab: string, options: Omit<RunOptions, 'show'>): Promise<void> {
  await runLab(lab, { ...options, show: console.error });
}

function tenths(seconds: number): number {
  return Math.round(seconds * 10) / 10;
}
