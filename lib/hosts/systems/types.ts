import type { SshConnection } from '../../clients/ssh/connection';
import type { HostDisk } from '../../model/plan/disks';
import type { AnyHost } from '../../model/plan/hosts';
import type { SetupHost } from '../../model/plan/needs';
import type { Host, Plan, Tenant } from '../../model/plan/types';
import type { Fault } from '../../model/settings/schema/faults';
import type { NodeSection } from '../../model/settings/schema/node';
import type { Endpoint, PackageSettings } from '../../model/settings/types';
import type { SetupLab } from '../../model/steps/lab';
import type { Variables } from '../../model/stored/inventory';
import type { Volume } from '../../model/stored/manifest';

/**
 * All that differs between operating systems, besides their `OsFacts`. A method that is given a connection uses
 * the operator's login, is safe to repeat, and throws a HoplabError that names the node.
 */
export interface System {
  /** What `hoplab check` refuses in a node's settings, by key, and in its tenant's `user`. */
  nodeFaults(node: NodeSection): Iterable<Fault & { path: (string | number)[] }>;
  userFault(user: string): Fault | undefined;

  /** It is frozen: any change to what it renders replaces every running host. */
  userData(host: Host, keys: BootKeys): UserData;
  /** Installs the lasting host key, the accounts and the way to the proxy. */
  setUp(node: SshConnection, job: SetUpJob): Promise<void>;
  readonly packages: PackageManager | undefined;
  readonly disks: DiskManager;

  /** For Ansible. */
  groupVariables(plan: Plan): Variables;
  hostVariables(plan: Plan, tenant: Tenant, node: AnyHost): Variables;

  /** How an image may keep sshd from another port than 22. */
  readonly portObstacles: string | undefined;
  /** Whether verify can look names up on it. */
  readonly hasGetent: boolean;
  /** Whether set-up leaves it the registry's login, which verify then tries. */
  readonly pullsImages: boolean;
  /** Waits for the first boot. Returns what went wrong, with log lines, or nothing. */
  bootFailure(node: SshConnection, waitMs: number): Promise<string | undefined>;
  /** Writes a file where programs keep temporary ones. Returns what went wrong, or nothing. */
  writeFailure(node: SshConnection): Promise<string | undefined>;
  /** A command that succeeds only for an administrator. */
  readonly adminProbe: string;

  readonly language: 'bash' | 'PowerShell';
  /** Runs a script in that language as administrator, and returns its output. `task` ends the sentence "could not ...". */
  runScript(node: SshConnection, task: string, script: string): Promise<string>;

  readonly certificatePath: string;
  /** Puts the base64 PFX at that path, readable by administrators only. */
  deliverCertificate(node: SshConnection, pfxBase64: string): Promise<void>;
  /** Installs and starts the Tentacle, with the delivered certificate or else one of its own. */
  setUpTentacle(node: SshConnection, spec: TentacleSpec): Promise<TentacleIdentity>;
  /** Returns why the Tentacle's service is not running, or nothing. */
  tentacleFailure(node: SshConnection): Promise<string | undefined>;
  /** What the user types on the node to start that service. */
  readonly tentacleStart: string;

  /** Installs and configures Puppet's agent, with its service stopped. Returns what it holds, as PEM. */
  setUpAgent(node: SshConnection, spec: AgentSpec): Promise<{ certificate?: string; request?: string }>;
  /** Drops the agent's key and certificate, and submits a new request. Returns that request, as PEM. */
  submitRequest(node: SshConnection, certname: string): Promise<string>;
  /**
   * A run with `--test`. Returns Puppet's detailed exit code. If the catalog restarts a Windows node,
   * `reconnect` waits for a new login, and Puppet runs again.
   */
  runAgent(
    node: SshConnection,
    onLine: (line: string) => void,
    reconnect: () => Promise<SshConnection>,
  ): Promise<number>;
  startAgentService(node: SshConnection): Promise<void>;
}

/** They may be Terraform expressions, so they go in unchanged. */
export type BootKeys = Readonly<
  Record<'firstBootPrivateBase64' | 'firstBootPublic' | 'operatorPublic', string>
>;

/** Terraform adds `keysConfig` to a cloud-config. The other two are templates, so users' text goes in as base64. */
export type UserData = { cloudConfig: object } | { ignition: object } | { text: string };

export interface SetUpJob {
  readonly lab: SetupLab;
  readonly host: SetupHost;
  /** What a shared host needs besides, in bash. */
  readonly ownCommands: readonly string[];
  /** Says why the host is restarting, and waits until it is back. */
  readonly awaitRestart: (reason: string) => Promise<void>;
}

export interface PackageManager {
  /** The names of the servers that its image installs from. */
  servers(node: SshConnection): Promise<string[]>;
  install(node: SshConnection, names: readonly string[]): Promise<unknown>;
}

export interface AttachedDisk extends HostDisk {
  readonly volume: Volume;
}

export interface DiskManager {
  /** What `hoplab check` refuses in a disk's `mount`, on a node with these accounts. */
  mountFault(mount: string, users: readonly string[]): Fault | undefined;
  /** Mounts, moves and grows all of a node's disks. It formats only one that `isBlank`, and on which it finds nothing. */
  setUp(
    node: SshConnection,
    disks: readonly (AttachedDisk & { isBlank: boolean })[],
    waitSeconds: number,
  ): Promise<void>;
  /** Makes a disk safe to detach. */
  release(node: SshConnection, disk: AttachedDisk): Promise<void>;
  /** Returns why a disk is not where it belongs, or nothing. */
  failure(node: SshConnection, disk: AttachedDisk): Promise<string | undefined>;
}

export interface InstallSpec {
  readonly package: PackageSettings;
  /** For downloads. It may hold the tenant's password. */
  readonly proxyUrl: string;
  /** The image must then bring what the package needs. @default false */
  readonly disconnected?: boolean;
}

export interface AgentSpec extends InstallSpec {
  readonly certname: string;
  /** The whole of puppet.conf. */
  readonly settings: string;
  /** Installed as the agent's CA, so that it never trusts a server on first use. */
  readonly caBundle: string;
  /** The whole of csr_attributes.yaml. */
  readonly csrAttributes: string;
  /** External facts, as JSON. */
  readonly facts: string;
}

export interface TentacleSpec extends InstallSpec {
  readonly serverThumbprint: string;
  /** Where to poll, and the proxy on the way, which needs no password. A Tentacle with none listens on 10933. */
  readonly polling?: { readonly server: Endpoint; readonly proxy?: Endpoint };
}

export interface TentacleIdentity {
  readonly thumbprint: string;
  /** `poll://<id>/`, for a polling Tentacle. */
  readonly subscription?: string;
}
