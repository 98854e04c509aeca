import { join, resolve } from 'node:path';

/** The folder of the running sandbox. Sandboxes with different folders run side by side. */
export function stateDir(): string {
  return resolve(process.env.HOPLAB_SANDBOX_DIR || '/run/hoplab-sandbox');
}

type StateFile =
  | 'ca.crt'
  | 'control.sock'
  | 'init.stat'
  | 'kubeconfig'
  | 'launcher.stat'
  | 'logs'
  | 'nsswitch.conf'
  | 'resolv.conf';

export function statePath(file: StateFile): string {
  return join(stateDir(), file);
}

export function logPath(name: string): string {
  return join(statePath('logs'), `${name}.log`);
}

/** What `up` tells the daemon. */
export interface DaemonSettings {
  readonly operator: string;
  readonly tools: string;
  readonly guestRoot: string;
  readonly repository: string;
}

export interface ServiceStatus {
  readonly name: string;
  readonly running: boolean;
  readonly endpoint: string;
}

export interface InstanceStatus {
  readonly id: string;
  readonly name?: string;
  readonly privateAddress: string;
  readonly publicAddress?: string;
  /** As the EC2 API has it. */
  readonly state: string;
  readonly booted: boolean;
  /** Why it is not booted. */
  readonly reason?: string;
}

export interface DaemonStatus {
  readonly operator: string;
  readonly services: readonly ServiceStatus[];
  readonly instances: readonly InstanceStatus[];
  /** Why the last attempt to follow the API failed. */
  readonly error?: string;
}
