import type { LabVpc } from './lab-vpc';

/** What the destroy hook of a rule's group keeps in state. Later releases must go on reading it. */
export interface GroupHookInput extends LabVpc {
  /** The group's name in AWS. */
  readonly name: string;
  /** How the names of all the groups for that tenant's rules end. */
  readonly suffix: string;
}

/** Gives the hook the names of the groups that today's file still has for the tenant's rules, with spaces between. */
export const KEPT_GROUPS_VARIABLE = 'HOPLAB_KEPT_GROUPS';
