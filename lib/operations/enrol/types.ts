import type { Log } from '../../base/log';
import type { Dial } from '../../clients/http/send';
import type { SshConnection } from '../../clients/ssh/connection';
import type { System } from '../../hosts/systems/types';
import type { Checks } from '../../lab/findings';
import type { Candidate, Owner } from '../../lab/findings/candidates';
import type { PartOf } from '../../model/enrolment';
import type { Expected, Server } from '../../model/enrolment/types';
import type { EnrolHost, EnrolPlan } from '../../model/plan/needs';
import type { Host } from '../../model/plan/types';
import type { NodeOf, ServerName } from '../../model/settings/types';
import type { EnrolInput } from '../../model/steps/inputs';
import type { Registration } from '../../model/stored/hook-inputs';
import type { Instance } from '../../model/stored/manifest';

/** A node that is being enrolled. */
export interface NodeContext {
  readonly lab: EnrolInput;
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

/** The half of a server that acts. Its pure half is a `ServerModel`. */
export interface EnrolmentServer<N extends ServerName = ServerName> {
  /** Reads the credentials, and calls nothing yet. */
  open(access: PartOf<N>['access'], dialTo: NodeContext['dialTo']): Session<N>;
  /** Each of a node's servers begins, and then each finishes with the facts of all. Both must be safe to repeat. */
  beginEnrolment(node: NodeContext, part: PartOf<N>, own: NodeOf<N>): Promise<Enrolling>;
  /** What `verify` checks on an enrolled node. */
  nodeChecks(node: NodeUnderCheck, part: PartOf<N>, own: NodeOf<N>): Checks;
  /** What the user runs to remove a record that a destroy left. */
  manualCommand(registration: Registration<N>): string;
}

export interface Session<N extends ServerName = ServerName> {
  /** Under the names that the model gives them. */
  readonly endpoints: Readonly<Record<string, OpenEndpoint<N>>>;
  /** Says why the server does not know this instance under this name, or nothing. */
  recordFault(fqdn: string, instance: string): Promise<string | undefined>;
  /** Leaves a namesake's record alone. Returns the line to show. */
  deregister(registration: Registration<N>): Promise<string>;
}

interface OpenEndpoint<N extends ServerName> {
  /** Throws unless it answers and takes the credentials. `fqdn` is any name in the lab. */
  check(fqdn: string, expected?: Expected): Promise<unknown>;
  /** For `sweep`, what it holds under the lab's name or mark. */
  list(owner: Owner, hooks: readonly Registration<N>[]): Promise<Candidate[]>;
}

export interface Enrolling {
  /** What other servers may tell the node about this one. */
  readonly facts?: object;
  finish(facts: object): Promise<void>;
}

/** Its two checks are skipped while the server does not answer. */
export interface NodeUnderCheck {
  readonly host: Host;
  readonly connection: SshConnection;
  readonly reaches: (server: Server) => Checks[string];
  readonly hasRecord: Checks[string];
}
