import type { CheckResult } from '../../model/stored/queries';
import { STATE_NAMES } from '../../model/stored/state-names';
import { attributesIn, type State } from './read';

/** Empty for a state that 0.1.0 wrote. */
export function lastCheck(state: State): Partial<CheckResult> {
  return attributesIn<CheckResult | null>(state, 'external', STATE_NAMES.stateCheck, 'result')[''] ?? {};
}
