import type { ContextEntry, EvaluationResult, IAM } from '@aws-sdk/client-iam';
import { clientSettings, using, withEc2 } from '../aws/client';
import { allPages } from '../aws/pages';
import { messageOf } from '../errors';
import type { Plan } from '../plan/types';
import { unique } from '../records';
import { failed, passed, skipped, type Verdict } from '../verify/findings';
import { neededBy } from './actions';
import { within } from './checks';

export interface Caller {
  readonly account: string;
  readonly arn: string;
}

/** Leaves time for the dry runs, on a runner that cannot reach IAM. */
const SIMULATION_MS = 20_000;

const grantTo = ({ arn }: Caller): string => `allow these to ${arn}, as in hoplab's docs/iam-policy.json`;

export async function checkPermissions(plan: Plan, caller: Caller): Promise<Verdict> {
  const settings = clientSettings(plan);
  const { IAM } = await import('@aws-sdk/client-iam');
  let results: EvaluationResult[];
  try {
    results = await using(new IAM(settings), (iam) =>
      within(SIMULATION_MS, () => simulate(iam, plan, caller)),
    );
  } catch (error) {
    return dryRuns(plan, caller, messageOf(error).split('\n')[0] ?? '');
  }
  const denied = results.filter(({ EvalDecision }) => EvalDecision !== 'allowed');
  const certain = denied.filter(({ MissingContextValues = [] }) => MissingContextValues.length === 0);
  const names = (list: EvaluationResult[]): string =>
    unique(list.map((each) => each.EvalActionName ?? '')).join(', ');
  if (certain.length > 0) {
    const byOrganization = certain.some(
      (each) => each.OrganizationsDecisionDetail?.AllowedByOrganizations === false,
    );
    const remedy = byOrganization
      ? "ask for these in the organization's service control policies"
      : grantTo(caller);
    return failed(`IAM's simulator denies ${names(certain)}`, remedy);
  }
  if (denied.length === 0) return passed(`IAM's simulator allows ${results.length} actions`);
  const keys = unique(denied.flatMap(({ MissingContextValues = [] }) => MissingContextValues));
  return skipped(`${names(denied)} cannot be simulated without ${keys.join(', ')}`);
}

async function simulate(iam: IAM, plan: Plan, caller: Caller): Promise<EvaluationResult[]> {
  const PolicySourceArn = plan.role ?? (await principalOf(iam, caller));
  const context = { 'aws:RequestedRegion': plan.region, 'iam:PermissionsBoundary': plan.permissionsBoundary };
  const ContextEntries = Object.entries(context).flatMap(([ContextKeyName, value]): ContextEntry[] =>
    value ? [{ ContextKeyName, ContextKeyType: 'string', ContextKeyValues: [value] }] : [],
  );
  const results: EvaluationResult[] = [];
  for (const { actions, resource } of neededBy(plan, caller.account)) {
    const input = { PolicySourceArn, ActionNames: [...actions], ResourceArns: [resource], ContextEntries };
    results.push(
      ...(await allPages(
        (Marker) => iam.simulatePrincipalPolicy({ ...input, Marker }),
        (page) => page.EvaluationResults,
      )),
    );
  }
  return results;
}

/** The simulator takes a role and not its session, whose ARN lacks the role's path. */
async function principalOf(iam: IAM, { arn }: Caller): Promise<string> {
  const [, RoleName] = /:assumed-role\/([^/]+)\//.exec(arn) ?? [];
  if (!RoleName) return arn;
  const role = await iam.getRole({ RoleName }).catch(() => undefined);
  return role?.Role?.Arn ?? arn.replace(':sts:', ':iam:').replace(/assumed-role\/.*/, `role/${RoleName}`);
}

/** These can show that a permission is missing, but not that all are there. */
async function dryRuns(plan: Plan, caller: Caller, why: string): Promise<Verdict> {
  const needed = neededBy(plan, caller.account).flatMap(({ actions }) => actions);
  const DryRun = true;
  const answers = await withEc2(plan, (ec2) => {
    const calls: Record<string, () => Promise<unknown>> = {
      'ec2:CreateVpc': () => ec2.createVpc({ DryRun, CidrBlock: plan.cidr }),
      'ec2:CreateInternetGateway': () => ec2.createInternetGateway({ DryRun }),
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
  if (refused) return failed(`a dry run was refused for ${refused}`, grantTo(caller));
  return {
    ...skipped(
      `dry runs allow ${answered('DryRunOperation') || 'nothing for certain'}; the rest needs IAM's simulator\n${why.slice(0, 300)}`,
    ),
    remedy: `allow iam:SimulatePrincipalPolicy and iam:GetRole to ${caller.arn}`,
  };
}
