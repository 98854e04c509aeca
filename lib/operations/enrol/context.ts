import type { Log } from '../../base/log';
import type { Dial } from '../../clients/http/send';
import type { SshConnection } from '../../clients/ssh/connection';
import type { System } from '../../hosts/systems/types';
import type { EnrolHost, EnrolPlan } from '../../model/plan/needs';
import type { Server } from '../../model/plan/types';
import type { EnrolLab } from '../../model/steps/lab';
import type { Instance } from '../../model/stored/manifest';

/** A node that is being enrolled. */
export interface NodeContext {
  readonly lab: EnrolLab;
  readonly plan: EnrolPlan;
  readonly host: EnrolHost;
  readonly instance: Instance;
  readonly system: System;
  /** The latest login. */
  readonly connection: SshConnection;
  /** Waits for a node that is restarting, and makes the new login its `connection`. */
  readonly reconnect: () => Promise<SshConnection>;
  /** Tells this lab's records from those of a namesake in another account or region. */
  readonly mark: string;
  readonly proxyUrl: string;
  /** Puts the node's name before the line. */
  readonly log: Log;
  readonly dialTo: (server: Server) => Dial | undefined;
  /** Adds the domains that squid denied to the error of work that downloads. */
  readonly downloading: <T>(work: () => Promise<T>) => Promise<T>;
}
