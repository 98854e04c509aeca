import type { ResourceType, TagSpecification } from '@aws-sdk/client-ec2';
import type { EvaluationResult } from '@aws-sdk/client-iam';
import { uniq } from 'es-toolkit';
import { messageOf } from '../../base/errors';
import { withEc2 } from '../../clients/aws/client';
import type { Caller } from '../../clients/aws/identity';
import { failed, passed, skipped, type Verdict } from '../../lab/findings';
import { LAB_TAG } from '../../model/plan/names';
import type { Plan } from '../../model/plan/types';
import { grantsOf } from '../iam';
import { certainDenials, namesOf, policyRemedy, simulate } from '../iam/simulation';

export async function checkPermissions(plan: Plan, caller: Caller): Promise<Verdict> {
  let results: EvaluationResult[];
  try {
    results = await simulate(plan, caller, grantsOf(plan));
  } catch (error) {
    return dryRuns(plan, caller, messageOf(error).split('\n')[0] ?? '');
  }
  const certain = certainDenials(results);
  if (certain.length > 0) {
    const byOrganization = certain.some(
      (each) => each.OrganizationsDecisionDetail?.AllowedByOrganizations === false,
    );
    const remedy = byOrganization
      ? "ask for these in the organization's service control policies"
      : policyRemedy(plan, caller);
    return failed(`IAM's simulator denies ${namesOf(certain)}`, remedy);
  }
  const denied = results.filter(({ EvalDecision }) => EvalDecision !== 'allowed');
  if (denied.length === 0) return passed(`IAM's simulator allows ${results.length} actions`);
  const keys = uniq(denied.flatMap(({ MissingContextValues = [] }) => MissingContextValues));
  return skipped(`${namesOf(denied)} cannot be simulated without ${keys.join(', ')}`);
}

/** These can show that a permission is missing, but not that all are there. */
async function dryRuns(plan: Plan, caller: Caller, why: string): Promise<Verdict> {
  const needed = grantsOf(plan).flatMap(({ actions }) => actions);
  const DryRun = true;
  const tagged = (ResourceType: ResourceType): TagSpecification[] => [
    { ResourceType, Tags: [{ Key: LAB_TAG, Value: plan.lab }] },
  ];
  const answers = await withEc2(plan, (ec2) => {
    const calls: Record<string, () => Promise<unknown>> = {
      'ec2:CreateVpc': () =>
        ec2.createVpc({ DryRun, CidrBlock: plan.cidr, TagSpecifications: tagged('vpc') }),
      'ec2:CreateInternetGateway': () =>
        ec2.createInternetGateway({ DryRun, TagSpecifications: tagged('internet-gateway') }),
      'ec2:DescribeInstances': () => ec2.describeInstances({ DryRun }),
    };
    return Promise.all(
      Object.entries(calls)
        .filter(([action]) => needed.includes(action))
        .map(async ([action, call]) => ({ action, code: await call().catch(({ name }: Error) => name) })),
    );
  });
  const answered = (wanted: string): string =>
    answers.flatMap(({ action, code }) => (code === wanted ? action : [])).join(', ');
  const refused = answered('UnauthorizedOperation');
  if (refused) return failed(`a dry run was refused for ${refused}`, policyRemedy(plan, caller));
  return {
    ...skipped(
      `dry runs allow ${answered('DryRunOperation') || 'nothing for certain'}; the rest needs IAM's simulator\n${why.slice(0, 300)}`,
    ),
    remedy: `allow iam:SimulatePrincipalPolicy and iam:GetRole to ${caller.arn}`,
  };
}
