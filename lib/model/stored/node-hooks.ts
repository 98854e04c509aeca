/** What the destroy hooks of a node's disks and profile are given. Later releases must go on reading it. */
import type { AwsAccess } from './aws-access';

export interface DiskHookInput extends AwsAccess {
  readonly lab: string;
  /** `<tenant>/<node>/<disk>`. */
  readonly disk: string;
  readonly volumeId: string;
}

/** The Terraform name of their block. */
export const PROFILE_HOOKS = 'release_profile';

export interface ProfileHookInput extends AwsAccess {
  readonly host: string;
  readonly instanceId: string;
}
