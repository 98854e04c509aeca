import type { Instance } from '@cdktf/provider-aws/lib/instance';
import type { Construct } from 'constructs';
import type { Plan } from '../lib/model/plan/types';
import { PROFILE_HOOKS, type ProfileHookInput } from '../lib/model/stored/node-hooks';
import { DestroyHook } from './destroy-hook';
import { addressOf, expr, forEach, literal, local } from './hcl';

/** The provider keeps an instance's profile when the setting is left out, so a hook takes it off. */
export function addProfileRelease(
  scope: Construct,
  { hosts, region, role }: Plan,
  instances: Instance,
): void {
  const inputs = Object.values(hosts)
    .filter(({ instanceProfile }) => instanceProfile)
    .map(({ id }): [string, Omit<ProfileHookInput, 'instanceId'>] => [id, { region, role, host: id }]);
  new DestroyHook(scope, PROFILE_HOOKS, {
    step: 'release-profile',
    forEach: forEach(local(scope, 'profile_holders', literal(Object.fromEntries(inputs)))),
    json: expr(`jsonencode(merge(each.value, { instanceId = ${addressOf(instances)}[each.key].id }))`),
  });
}
