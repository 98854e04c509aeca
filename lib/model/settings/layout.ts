import type { Source } from '../../base/sources';
import type { Endpoint } from './enrolment';
import type { Machine } from './machine';

export type Egress = 'proxy' | 'ipv6' | 'privatelink' | 'disconnected';
export type Entry = 'ipv4' | 'ipv6' | 'ssm';

export interface OpenShiftSettings {
  /** Major and minor, such as `4.19`. */
  readonly version: string;
  readonly name: string;
  readonly baseDomain: string;
  readonly pullSecret: Source;
  /** A public key for the `core` user on the cluster's machines. */
  readonly sshKey?: Source;
  /** Whether install-config names the VPC endpoints, which private DNS otherwise leads to. */
  readonly serviceEndpoints: boolean;
  readonly credentialsMode?: 'Mint' | 'Passthrough' | 'Manual';
  /** Domains permitted to the cluster on top of the preset and the lab's. */
  readonly allow: readonly string[];
  /** The parts of the company network that the cluster may call, and be called from. */
  readonly companyRanges: readonly string[];
  /** From a repository to its copy. In a lab with a registry, a copy may be a path in that registry. */
  readonly mirrors: Readonly<Record<string, string>>;
  /** For mirrors other than the lab's registry. */
  readonly mirrorCa?: Source;
  readonly clusterNetwork: string;
  readonly serviceNetwork: string;
  readonly controlPlaneSize?: string;
  readonly workerSize?: string;
  readonly workers: number;
  readonly installer: Machine;
}

/** A registry that the lab runs. */
export interface OwnRegistry {
  readonly machine: Machine;
  /** Full names, such as `quay.io/prometheus/busybox:latest`. They are copied at deploy. */
  readonly images: readonly string[];
  /** Logins for the registries that the images come from, in Docker's JSON format. */
  readonly pullSecret?: Source;
}

/** One in the company network. */
export interface OutsideRegistry {
  readonly server: Endpoint;
  readonly user: string;
  readonly password: Source;
  readonly ca?: Source;
}

export type RegistrySettings = OwnRegistry | OutsideRegistry;

export interface CompanySettings {
  readonly transitGateway?: string;
  /** `routeTables` are the other VPC's, which get the route back. */
  readonly peering?: { readonly vpc: string; readonly routeTables: readonly string[] };
  /** What is routed to the company. */
  readonly ranges: readonly string[];
  /** The ranges of the servers that hosts call directly, by name. */
  readonly servers: Readonly<Record<string, readonly string[]>>;
  /** `domains` are forwarded to `servers`. `rules` are Resolver rules that exist already. */
  readonly dns: Readonly<Record<'domains' | 'servers' | 'rules', readonly string[]>>;
}
