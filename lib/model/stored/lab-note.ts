import type { StackPart } from '../plan/names';
import type { Environment } from '../settings/types';

/** The key of the note in the comment (`//`) of a stack's Terraform JSON. */
export const NOTE_KEY = 'hoplabNote';

/** The alias of the provider that a `Lab` makes its AWS resources with. State records it. */
export const PROVIDER_ALIAS = 'hoplab';

/** What synthesis tells hoplab's commands about a lab that was added by code, and so may have no file. */
export interface LabNote {
  readonly lab: string;
  readonly part: StackPart;
  /** Whether the stack and its backend are the user's, and not one of hoplab's two. */
  readonly isUsersStack: boolean;
  /** Left out in the cluster's stack, and if the settings are in a file. */
  readonly environment?: Environment;
}
