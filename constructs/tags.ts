import { Token } from 'cdktf';
import { qualifiedName, TENANT_TAG } from '../lib/plan/names';
import type { Plan } from '../lib/plan/types';
import { expr } from './hcl';

/** The tags of one subnet, group or host. The provider adds those of the whole lab. */
export function tagsOf(plan: Plan, { id, tenant }: { id: string; tenant?: string }): Record<string, string> {
  return { Name: qualifiedName(id, plan.dnsZone), ...(tenant !== undefined && { [TENANT_TAG]: tenant }) };
}

/** The `tags` of the entry that a for_each block is at. */
export function eachTags(): Record<string, string> {
  return Token.asStringMap(Token.asAny(expr('each.value.tags')));
}
