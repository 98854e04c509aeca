import type {
  AwxSettings,
  ClusterSettings,
  DomainJoin,
  Endpoint,
  ExistingSettings,
  KerberosSettings,
  OctopusNode,
  OctopusSettings,
  PuppetNode,
  PuppetSettings,
} from '../environment/types';

/** Everything about a lab that is known before it is deployed. Pure data, with no secret. */
export interface Plan {
  readonly lab: string;
  readonly region: string;
  readonly cidr: string;
  /** The private hosted zone: `<lab>.<domain>`. */
  readonly dnsZone: string;
  readonly zones: number | readonly string[];
  readonly tags: Readonly<Record<string, string>>;
  readonly operatorKeys: readonly string[];
  readonly s3Buckets: readonly string[];
  readonly proxy: ProxyPlan;
  readonly puppet?: PuppetPlan;
  readonly octopus?: OctopusPlan;
  readonly kerberos?: KerberosSettings;
  readonly cluster?: ClusterSettings;
  readonly awx?: AwxPlan;
  readonly windowsConnection: 'winrm' | 'psrp';
  readonly subnets: Readonly<Record<string, Subnet>>;
  readonly groups: Readonly<Record<string, Group>>;
  readonly hosts: Readonly<Record<string, Host>>;
  /** Kept apart, so that nothing that builds, sets up or destroys hosts can meet one. */
  readonly existing: Readonly<Record<string, ExistingHost>>;
  readonly tenants: Readonly<Record<string, Tenant>>;
  /** Who may reach whom: the one source for security groups, squid, sshd and `verify`. */
  readonly paths: readonly Path[];
}

export interface ProxyPlan {
  readonly address: string;
  readonly port: number;
  readonly auth: boolean;
  /** The lab's own domains. */
  readonly allow: readonly string[];
  readonly connectPorts: readonly number[];
}

export interface Server extends Endpoint {
  /** The host from which the runner calls it: the proxy, or the node that it runs on. Left out for a direct call. */
  readonly via?: string;
}

/** All that it takes to call the servers. The destroy hooks keep a copy. */
export interface PuppetAccess extends Pick<PuppetSettings, 'ca' | 'cert' | 'key'> {
  readonly server: Server;
  readonly puppetdb?: Server;
}

export interface OctopusAccess extends Pick<OctopusSettings, 'url' | 'apiKey' | 'ca' | 'space'> {
  readonly server: Server;
}

export interface PuppetPlan extends Omit<PuppetSettings, keyof PuppetAccess | 'viaProxy'> {
  readonly access: PuppetAccess;
}

export interface OctopusPlan extends Omit<OctopusSettings, keyof OctopusAccess | 'viaProxy'> {
  readonly access: OctopusAccess;
  readonly polling: Server;
}

export interface AwxPlan extends Omit<AwxSettings, 'organization'> {
  /** By tenant. */
  readonly organizations: Readonly<Record<string, string>>;
}

export interface Subnet {
  readonly id: string;
  readonly cidr: string;
  /** An index into the lab's availability zones. */
  readonly zone: number;
  readonly public: boolean;
  readonly tenant?: string;
}

/** Hosts that share a security group: the proxy, one hop, or a tenant's nodes. */
export interface Group {
  readonly id: string;
  /** The range that holds its members and nobody else. */
  readonly cidr: string;
  readonly tenant?: string;
}

export interface ImageFilter {
  readonly owner: string;
  readonly name: string;
  readonly architecture: 'x86_64' | 'arm64';
}

export interface Host {
  /** `proxy`, `mirror`, `<tenant>/hop<n>` or `<tenant>/<node>`. */
  readonly id: string;
  readonly role: 'proxy' | 'mirror' | 'hop' | 'node';
  readonly os: 'linux' | 'windows';
  readonly tenant?: string;
  readonly fqdn: string;
  readonly group: string;
  readonly subnet: string;
  /** Left out for nodes, whose address AWS assigns. */
  readonly address?: string;
  /** The lab's own hop that SSH passes last on its way here. Left out for public hosts. */
  readonly via?: string;
  readonly sshPort: number;
  readonly size: string;
  readonly diskGb: number;
  readonly image: ImageFilter | { readonly id: string };
  readonly packages: readonly string[];
  readonly bootCommands: readonly string[];
  readonly puppet?: PuppetNode;
  readonly octopus?: OctopusNode;
  /** Set if, and only if, Ansible logs in to it with Kerberos. */
  readonly kerberosName?: string;
}

export interface ExistingHost extends ExistingSettings, Pick<Host, 'id' | 'os' | 'kerberosName'> {
  readonly role: 'hop' | 'node';
  readonly tenant: string;
  /** What generated files call it. It is in no DNS. */
  readonly fqdn: string;
  /** The hop before it, of either kind. */
  readonly via?: string;
}

export interface Tenant {
  readonly name: string;
  readonly slot: number;
  readonly cidr: string;
  /** Left out in a lab with no cluster. */
  readonly namespace?: string;
  /** Ids of all its hops, from the outside in. */
  readonly chain: readonly string[];
  /** Ids of the hosts that the lab builds, from the public hop inwards. */
  readonly hops: readonly string[];
  readonly nodes: readonly string[];
  readonly existingNodes: readonly string[];
  readonly user: string;
  readonly authorizedKeys: readonly string[];
  /** The lab's domains, the tenant's own, and those that its nodes' agents come from. */
  readonly allow: readonly string[];
  readonly domainJoin?: DomainJoin;
}

export type Party =
  | { readonly group: string }
  | { readonly cidr: string }
  | { readonly domain: string }
  | { readonly service: 's3' };

/** A permitted connection. */
export interface Path {
  readonly from: Party;
  readonly to: Party;
  readonly port: number;
  /** The end of a range of ports. */
  readonly lastPort?: number;
  readonly udp?: boolean;
  /** Whether it is a CONNECT through squid. */
  readonly throughProxy?: boolean;
  readonly purpose:
    | 'ssh'
    | 'winrm'
    | 'proxy'
    | 'web'
    | 's3'
    | 'internal'
    | 'puppet'
    | 'octopus'
    | 'domain'
    | 'cluster'
    | 'kerberos';
}
