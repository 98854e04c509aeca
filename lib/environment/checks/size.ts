import { sumBy } from 'es-toolkit';
import { LIMITS } from '../../model/plan/limits';
import { MAX_ENTRIES } from '../../model/settings/schema/fields';
import { MAX_COUNT } from '../../model/settings/schema/node';
import { MAX_SLOT } from '../../model/settings/schema/tenant';
import { EnvironmentError, locate, type SettingsSource } from '../problems';
import { childOf, entriesOf, type SourceNode } from '../source-tree';

/** Comes before the other checks, which would be slow, and would find a fault in each tenant too many. */
export function refuseOversize(origin: SettingsSource): void {
  const refuse = (message: string, mend: string): never => {
    throw new EnvironmentError([locate({ path: ['tenants'], message, mend }, origin)]);
  };
  const tenants = entriesOf(origin.root, 'tenants');
  if (tenants.length > MAX_SLOT) {
    refuse(
      `There are ${tenants.length} tenants, and a lab has slots for ${MAX_SLOT}.`,
      `Move ${tenants.length - MAX_SLOT} to another lab.`,
    );
  }
  const entries = tenants.flatMap(([, tenant]) => entriesOf(tenant, 'nodes'));
  const nodes = sumBy(entries, ([, entry]) => countOf(entry));
  if (nodes > MAX_ENTRIES) {
    refuse(
      `There are ${nodes} nodes. A lab builds at most ${LIMITS.hosts} hosts, and lists ${MAX_ENTRIES} nodes with the existing ones.`,
      'Split it into several labs.',
    );
  }
}

/** A faulty count is reported later, at its own line. */
function countOf(entry: SourceNode): number {
  const typed = childOf(entry, 'count')?.value;
  const count = typeof typed === 'string' ? Number(typed) : 1;
  return count >= 1 && count <= MAX_COUNT ? count : 1;
}
