import { type Command, Option } from 'commander';
import { InputError } from '../base/errors';
import { findSettings } from '../lab/state/settings';
import { buildPlan } from '../model/plan';
import { splitLabName } from '../model/plan/names';
import { diagnose, diagnosisLines } from '../operations/doctor/run';
import { furtherPolicies, POLICIES, type PolicyName, policyOf } from '../operations/iam';

interface Options {
  readonly json?: boolean;
  readonly policy?: PolicyName;
  readonly everyInstance?: boolean;
}

/** A deploy waits out a server's restart. Here one that is down should be named soon. */
const API_TIMEOUT_SECONDS = '10';
const EXIT_GRACE_MS = 500;

export function addCommand(program: Command): void {
  program
    .command('doctor')
    .description('check tools, credentials, state, permissions, quotas and servers, and change nothing')
    .argument('[env]', 'one lab; all of them if left out')
    .option('--json', 'print the findings as JSON')
    .addOption(
      new Option('--policy [name]', "print one of the lab's IAM policies instead; this needs no credentials")
        .choices(POLICIES)
        .preset('lab'),
    )
    .option('--every-instance', 'with --policy, also cover the labs that HOPLAB_INSTANCE makes of this file')
    .action(async (name: string | undefined, { json, policy, everyInstance }: Options) => {
      if (policy) return printPolicy(name ?? process.env.HOPLAB_ENV, policy, everyInstance);
      if (everyInstance) throw new InputError('--every-instance widens a policy. Give --policy too.');
      process.env.HOPLAB_API_TIMEOUT ||= API_TIMEOUT_SECONDS;
      const diagnosis = await diagnose(name);
      const text = json ? JSON.stringify(diagnosis, null, 2) : diagnosisLines(diagnosis).join('\n');
      process.exitCode = diagnosis.ok ? 0 : 1;
      // A call that missed its deadline may still hold a connection open.
      process.stdout.write(`${text}\n`, () => setTimeout(() => process.exit(), EXIT_GRACE_MS).unref());
    });
}

function printPolicy(name: string | undefined, policy: PolicyName, everyInstance?: boolean): void {
  if (!name) throw new InputError('A policy is for one lab. Name it, as in: hoplab doctor dev --policy');
  const plan = buildPlan(findSettings(name));
  const lab = everyInstance ? splitLabName(plan.lab).environment : plan.lab;
  const subject = { ...plan, lab, dnsZone: plan.dnsZone.replace(plan.lab, lab), everyInstance };
  console.log(JSON.stringify(policyOf(subject, policy), null, 2));
  if (policy === 'lab') for (const line of furtherPolicies(subject)) console.error(line);
}
