import { LIMITS } from '../../model/plan/limits';
import { MAX_ENTRIES } from '../../model/settings/schema/fields';
import { MAX_SLOT } from '../../model/settings/schema/tenant';
import { EnvironmentError, locate, type SettingsSource } from '../problems';
import { entriesOf } from '../source-tree';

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
  const nodes = tenants.reduce((sum, [, tenant]) => sum + entriesOf(tenant, 'nodes').length, 0);
  if (nodes > MAX_ENTRIES) {
    refuse(
      `There are ${nodes} nodes. A lab builds at most ${LIMITS.hosts} hosts, and lists ${MAX_ENTRIES} nodes with the existing ones.`,
      'Split it into several labs.',
    );
  }
}
