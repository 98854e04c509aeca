import type { AwsAccess } from '../../model/stored/aws-access';

/** An instance as Session Manager knows it. */
export type ManagedInstance = AwsAccess & { readonly instanceId: string };
export type SessionTarget = Required<Pick<SshTarget, 'name' | 'port' | 'session'>>;

export interface SshTarget {
  /** What messages call this host. */
  readonly name: string;
  readonly address: string;
  readonly port: number;
  /** Set if the way to it is Session Manager, and not its address. */
  readonly session?: ManagedInstance;
  readonly user: string;
  /** Unencrypted, in OpenSSH's format. They are tried in order. */
  readonly privateKeys: readonly string[];
  /** The socket of an ssh-agent, whose keys are tried after those. */
  readonly agent?: string;
  /** The host must present one of these. There is no way to trust an unknown key. */
  readonly hostKeys: readonly string[];
  /** Says how to trust the key that a host with no `hostKeys` presents, given as `type base64`. */
  readonly trustAdvice?: (publicKey: string) => string;
}
