import { toStateBucket } from '../model/settings/schema/account';
import type { StateBucket } from '../model/settings/types';
import { checkShape } from './check-shape';
import { EnvironmentError } from './problems';
import { readYaml } from './source/read-yaml';

/** The keys that lead to a lab's state. A fault in any other must not keep a deployed lab out of reach. */
export function readStateKeys(text: string, file: string): { state?: StateBucket; role?: string } {
  const origin = readYaml(text, file);
  // Most of a file is tenants, and their faults could end the check early.
  if (origin.root.value instanceof Map) origin.root.value.delete('tenants');
  const { file: contents, problems } = checkShape(origin);
  const faults = problems.filter(({ path }) => /^(state|region|aws\.role)\b/.test(path));
  if (faults.length > 0) throw new EnvironmentError(faults);
  return { state: contents.state && toStateBucket(contents.state, contents.region), role: contents.aws.role };
}
