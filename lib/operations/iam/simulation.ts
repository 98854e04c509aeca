/** Asks IAM's simulator whether a caller has what some grants would give. */
import type { ContextEntry, EvaluationResult, IAM } from '@aws-sdk/client-iam';
import { uniq } from 'es-toolkit';
import { withAws } from '../../clients/aws/client';
import type { Caller } from '../../clients/aws/identity';
import { itemsOf } from '../../clients/aws/listing';
import { within } from '../../lab/findings/readiness';
import { splitLabName } from '../../model/plan/names';
import type { Plan } from '../../model/plan/types';
import { type Grant, inPartitionOf } from './statement';

type Access = Pick<Plan, 'lab' | 'region' | 'role'>;

const SIMULATION_MS = 20_000;

export function policyRemedy({ lab, role }: Access, { arn }: Caller): string {
  const { environment, instance } = splitLabName(lab);
  return `give ${role ?? arn} the policy that this prints:\n  npx hoplab doctor ${environment} --policy${instance ? ' --every-instance' : ''}`;
}

export const namesOf = (results: readonly EvaluationResult[]): string =>
  uniq(results.map((each) => each.EvalActionName ?? '')).join(', ');

export const certainDenials = (results: readonly EvaluationResult[]): EvaluationResult[] =>
  results.filter(
    ({ EvalDecision, MissingContextValues = [] }) =>
      EvalDecision !== 'allowed' && MissingContextValues.length === 0,
  );

/** The simulator denies an action on a resource of the wrong type, so a grant on several types is left out. */
export function isSimulated({ isOptional, resources = [] }: Grant): boolean {
  return !isOptional && uniq(resources.map((arn) => arn.split('/')[0])).length <= 1;
}

export async function simulate(
  access: Access,
  caller: Caller,
  grants: readonly Grant[],
): Promise<EvaluationResult[]> {
  const run = async (iam: IAM): Promise<EvaluationResult[]> => {
    const PolicySourceArn = access.role ?? (await principalOf(iam, caller));
    const results: EvaluationResult[] = [];
    for (const grant of grants.filter(isSimulated)) {
      const input = { PolicySourceArn, ...exampleOf(grant, access, caller) };
      results.push(
        ...(await itemsOf(iam.paginateSimulatePrincipalPolicy(input), (page) => page.EvaluationResults)),
      );
    }
    return results;
  };
  return withAws('iam', access, (iam) => within(SIMULATION_MS, () => run(iam)));
}

/** A request that the grant allows. The simulator takes no wildcards. */
function exampleOf(
  { actions, resources, condition = {} }: Grant,
  { region }: Access,
  { account }: Caller,
): { ActionNames: string[]; ResourceArns?: string[]; ContextEntries: ContextEntry[] } {
  const concrete = (pattern: string): string => pattern.replace(':*:', `:${account}:`).replaceAll('*', 'x');
  const tests = Object.entries(condition).filter(([operator]) => /String(Like|Equals)$/.test(operator));
  const context = Object.assign(
    { 'aws:RequestedRegion': region },
    ...tests.map(([, each]) => each),
  ) as Record<string, string | string[]>;
  return {
    ActionNames: uniq(actions.filter((action) => !action.includes('*'))),
    ResourceArns: resources?.slice(0, 1).map((arn) => concrete(inPartitionOf(region, arn))),
    ContextEntries: Object.entries(context).map(([ContextKeyName, values]) => ({
      ContextKeyName,
      ContextKeyType: ContextKeyName.startsWith('route53:') ? 'stringList' : 'string',
      ContextKeyValues: [values].flat().slice(0, 1).map(concrete),
    })),
  };
}

/** The simulator takes a role and not its session, whose ARN lacks the role's path. */
async function principalOf(iam: IAM, { arn }: Caller): Promise<string> {
  const [, RoleName] = /:assumed-role\/([^/]+)\//.exec(arn) ?? [];
  if (!RoleName) return arn;
  const role = await iam.getRole({ RoleName }).catch(() => undefined);
  return role?.Role?.Arn ?? arn.replace(':sts:', ':iam:').replace(/assumed-role\/.*/, `role/${RoleName}`);
}
