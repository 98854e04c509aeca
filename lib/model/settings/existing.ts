import type { Source } from '../../base/sources';
import type { Endpoint } from './enrolment';

/** A host that hoplab logs in to, but never changes or destroys. */
export interface ExistingSettings {
  /** An IP address, or a name that the hop before it looks up. */
  readonly address: string;
  /** Of SSH, or of WinRM on a Windows node. */
  readonly port: number;
  readonly user: string;
  /** Empty for a Windows node. */
  readonly hostKeys: readonly string[];
  /** ssh-agent if left out. */
  readonly key?: Source;
  readonly passphrase?: Source;
  /** Of a Windows node's HTTPS listener. The system's own authorities if left out. */
  readonly ca?: Source;
}

export interface ExistingHop extends ExistingSettings {
  /** The ranges from which it reaches the lab's public hop. */
  readonly connectsFrom: readonly string[];
}

export interface ExistingNode extends ExistingSettings {
  readonly os: 'linux' | 'windows';
  readonly kerberosName?: string;
}

export interface KerberosSettings {
  readonly realm: string;
  /** As the last hop of a chain reaches it. */
  readonly kdc: Endpoint;
  /** With no realm. Each node's own user if left out. */
  readonly user?: string;
  readonly password?: Source;
}
