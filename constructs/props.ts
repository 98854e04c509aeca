import type { Plan } from '../lib/model/plan/types';

export interface WithPlan {
  /** The lab's names, addresses and permitted paths, from `buildPlan`. */
  readonly plan: Plan;
}
