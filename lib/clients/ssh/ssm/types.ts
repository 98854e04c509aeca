import type { AwsAccess } from '../../../model/stored/aws-access';

/** An instance as Session Manager knows it. */
export interface ManagedInstance extends AwsAccess {
  readonly instanceId: string;
}

export interface SessionTarget {
  /** What messages call this host. */
  readonly name: string;
  /** Its sshd's. */
  readonly port: number;
  readonly session: ManagedInstance;
}

/** The call of StartSession, both halves of which the plugin wants. */
export interface StartedSession {
  readonly request: object;
  readonly response: { readonly SessionId: string; readonly TokenValue: string; readonly StreamUrl: string };
}
