/** What the destroy hooks of a node's disks and profile are given. Later releases must go on reading it. */
import type { AwsAccess } from './aws-access';

export interface DiskHookInput extends AwsAccess {
  readonly lab: string;
  /** `<tenant>/<node>/<disk>`. */
  readonly disk: string;
  readonly volumeId: string;
}

export interface ProfileHookInput extends AwsAccess {
  readonly host: string;
  readonly instanceId: string;
}
