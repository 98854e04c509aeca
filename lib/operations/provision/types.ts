import type { Log } from '../../base/log';
import type { SshConnection } from '../../clients/ssh/connection';
import type { ExportedLab } from '../../lab/access/key-files';
import type { AnsibleAccess } from './ansible-access';
import type { MarkedStep } from './digests';

/** One tenant's run of its list. */
export interface Run {
  readonly lab: ExportedLab;
  readonly tenant: string;
  /** As the operator. */
  readonly connect: (id: string) => Promise<SshConnection>;
  /** Opened at the first call, and kept for the later steps. */
  readonly ansible: () => Promise<AnsibleAccess>;
  readonly signal: AbortSignal;
  readonly log: Log;
  /** Records that these hosts have run a step. */
  readonly finished: (step: MarkedStep, ids: readonly string[]) => Promise<void>;
}

/** Runs a step on some of its hosts. It throws an error that names each host on which it failed. */
export type Provisioner = (run: Run, step: MarkedStep, ids: readonly string[]) => Promise<void>;
