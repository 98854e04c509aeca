import {
  LAB_TAG,
  LIFETIME_TAG,
  PROTECTED_TAG,
  qualifiedName,
  STATE_TAG,
  TENANT_TAG,
} from '../lib/model/plan/names';
import type { Host, Plan } from '../lib/model/plan/types';
import { placeOfPlan, stateTag } from '../lib/model/stored/state-place';
import { mapExpr } from './hcl';

/** The tags of all that a lab makes. `hoplab sweep` goes by them. */
export function labTags(plan: Plan, labId: string): Record<string, string> {
  return {
    ...plan.tags,
    [LAB_TAG]: plan.lab,
    [STATE_TAG]: stateTag(placeOfPlan(plan), labId),
    ...(plan.lifetime !== undefined && { [LIFETIME_TAG]: `${plan.lifetime}h` }),
    ...(plan.protected && { [PROTECTED_TAG]: 'true' }),
  };
}

/** The tags of one subnet, group or host. The provider adds those of the whole lab. */
export function tagsOf(plan: Plan, { id, tenant }: { id: string; tenant?: string }): Record<string, string> {
  return { Name: qualifiedName(id, plan.dnsZone), ...(tenant !== undefined && { [TENANT_TAG]: tenant }) };
}

/** The tags of a host's instance and volumes. */
export const hostTags = (plan: Plan, host: Host): Record<string, string> => ({
  ...host.tags,
  ...tagsOf(plan, host),
});

/** The `tags` of the entry that a for_each block is at. */
export function eachTags(): Record<string, string> {
  return mapExpr('each.value.tags');
}
