import { InputError } from '../../base/errors';
import type { Plan } from '../../model/plan/types';
import { PROVIDER_ALIAS } from '../../model/stored/lab-note';
import { usersStack } from './noted-stacks';
import type { StateBlock } from './parse';
import { lastCheck, type State } from './read';
import { labCommand } from './stacks';

interface Location {
  readonly account?: string;
  readonly region?: string;
}

/**
 * The account that a run must sign in to, if it is settled. Throws if the file names another account or region than
 * the lab stack's state does: Terraform would find none of the lab's resources there, and forget them.
 */
export function expectedAccount(
  wanted: Pick<Plan, 'lab' | 'region' | 'account'>,
  state: State,
): string | undefined {
  const actual = locationOf(state, usersStack(wanted.lab) !== undefined);
  for (const key of ['region', 'account'] as const) {
    if (!actual[key] || !wanted[key] || actual[key] === wanted[key]) continue;
    throw new InputError(
      `${wanted.lab} is deployed in the ${key} ${actual[key]}, but its file says ${wanted[key]}. Nothing was changed.\n` +
        `Put the ${key} back. To move the lab, destroy it before you change the ${key}: ${labCommand('destroy', wanted.lab)}`,
    );
  }
  return actual.account ?? wanted.account;
}

/**
 * Where the AWS resources in a lab stack's state are. Empty if it has none, as after a complete destroy.
 * It goes by ARNs, because a deploy that failed halfway has no Manifest.
 */
function locationOf(state: State, isUsersStack: boolean): Location {
  const blocks = (state.resources ?? []).filter(isInLabsAccount);
  if (blocks.length === 0) return {};
  // A user's own resource may name another region, so the VPC decides if there is one.
  const vpcs = blocks.filter(({ type, name }) => type === 'aws_vpc' && name === 'lab');
  const ofLab = [...vpcs.flatMap(locationsIn), lastCheck(state)];
  const all = [...ofLab, ...blocks.flatMap(locationsIn)];
  return {
    account: all.map(({ account }) => account).find(Boolean),
    region: (isUsersStack ? ofLab : all).map(({ region }) => region).find(Boolean),
  };
}

/** Leaves out what a user has made through a provider with an alias of their own. */
function isInLabsAccount({ mode, type, provider = '', instances }: StateBlock): boolean {
  const [, alias = PROVIDER_ALIAS] = provider.split('].');
  return mode !== 'data' && type.startsWith('aws_') && alias === PROVIDER_ALIAS && instances.length > 0;
}

function locationsIn({ instances }: StateBlock): Location[] {
  return instances.map(({ attributes: { arn } }) => {
    const [, region, account] = /^arn:[^:]+:[^:]+:([^:]*):(\d{12}):/.exec(String(arn)) ?? [];
    return { account, region };
  });
}
