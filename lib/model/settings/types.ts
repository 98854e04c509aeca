import type { AwsSettings, StateBucket } from './account';
import type { AwxSettings, ClusterSettings } from './cluster';
import type { DomainJoin, OctopusNode, OctopusSettings, PuppetNode, PuppetSettings } from './enrolment';
import type { ExistingHop, ExistingNode, KerberosSettings } from './existing';
import type { CompanySettings, Egress, Entry, OpenShiftSettings, RegistrySettings } from './layout';
import type { Machine } from './machine';

export type * from './account';
export type * from './cluster';
export type * from './enrolment';
export type * from './existing';
export type * from './layout';

/** An environment file after checking: defaults filled in, and short forms expanded. */
export interface Environment {
  /** The lab's: the file's name without its extension, and `--<instance>` if it is one of many. */
  readonly name: string;
  readonly region: string;
  /** The only AWS account that the lab may be in. */
  readonly account?: string;
  readonly aws: AwsSettings;
  /** Left out for local state. */
  readonly state?: StateBucket;
  readonly protected: boolean;
  /** In hours. */
  readonly lifetime?: number;
  /** Whether a run admits its own address while it lasts. */
  readonly admitRunner: boolean;
  readonly cidr: string;
  readonly domain: string;
  /** How many availability zones to use, or their names. */
  readonly zones: number | readonly string[];
  /** Ranges that may reach SSH on the first hops and the shared hosts. */
  readonly allowFrom: readonly string[];
  readonly egress: Egress;
  readonly entry: Entry;
  readonly tags: Readonly<Record<string, string>>;
  /** Further public keys for the operator's account on every host. */
  readonly operatorKeys: readonly string[];
  /** Buckets that private hosts may reach through the S3 endpoint. */
  readonly s3: { readonly buckets: readonly string[] };
  readonly proxy: ProxySettings;
  /** `allow` is in the notation of the proxy's. */
  readonly dns: { readonly firewall: boolean; readonly allow: readonly string[] };
  readonly mirror?: MirrorSettings;
  /** Set if, and only if, `egress` is `disconnected`. */
  readonly registry?: RegistrySettings;
  readonly company?: CompanySettings;
  readonly openshift?: OpenShiftSettings;
  readonly kerberos?: KerberosSettings;
  readonly cluster?: ClusterSettings;
  readonly awx?: AwxSettings;
  /** The connection plugin that inventories name for Windows nodes. */
  readonly windowsConnection: 'winrm' | 'psrp';
  readonly puppet?: PuppetSettings;
  readonly octopus?: OctopusSettings;
  readonly tenants: Readonly<Record<string, TenantSettings>>;
}

export interface ProxySettings {
  readonly machine: Machine;
  /** Lower-case domains. A leading dot takes in the subdomains. */
  readonly allow: readonly string[];
  /** Named lists of domains, permitted like `allow`. */
  readonly presets: readonly 'openshift'[];
  /** The address family over which squid leaves. */
  readonly exit: 'ipv4' | 'ipv6';
  /** The image that squid runs from. Set if, and only if, the proxy is Fedora CoreOS. */
  readonly container?: string;
  /** Whether each tenant must also present its own generated password. */
  readonly auth: boolean;
  readonly connectPorts: readonly number[];
  /** An allocation id. */
  readonly elasticIp?: string;
}

export interface MirrorSettings {
  readonly machine: Machine;
  readonly packages: readonly string[];
}

export interface TenantSettings {
  readonly slot: number;
  /** The chain from the outside in: existing hops, the lab's own from the public one on, and existing ones again. */
  readonly hopsBefore: readonly ExistingHop[];
  readonly jumphosts: readonly JumphostSettings[];
  readonly hopsAfter: readonly ExistingHop[];
  /** Domains permitted to this tenant on top of the lab's. */
  readonly allow: readonly string[];
  /** The tenant's account on its nodes. */
  readonly user: string;
  /** Further public keys for the jump account and for `user`. */
  readonly authorizedKeys: readonly string[];
  /** TCP ports on which the tenant's nodes may reach each other. */
  readonly internalPorts: readonly number[];
  /** The allocation id for its first hop. */
  readonly elasticIp?: string;
  /** Its organization in AWX, in place of the lab's. */
  readonly organization?: string;
  /** For the tenant's Windows nodes. */
  readonly domainJoin?: DomainJoin;
  readonly nodes: Readonly<Record<string, NodeSettings>>;
  readonly existingNodes: Readonly<Record<string, ExistingNode>>;
}

export interface JumphostSettings {
  readonly machine: Machine;
}

export interface NodeSettings {
  readonly os: 'linux' | 'windows';
  readonly machine: Machine;
  readonly sshPort: number;
  readonly packages: readonly string[];
  /** Shell commands that run once as root at first boot. They are user data: no secrets, no network. */
  readonly bootCommands: readonly string[];
  /** The name in a Windows node's service principal. */
  readonly kerberosName?: string;
  /** Left out if the lab has no `puppet` section, or the node says `puppet: false`. */
  readonly puppet?: PuppetNode;
  /** Left out if the lab has no `octopus` section, or the node says `octopus: false`. */
  readonly octopus?: OctopusNode;
}
