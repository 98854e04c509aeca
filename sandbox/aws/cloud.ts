/** What the AWS API says, reduced to what decides whether a host boots and a packet passes. */
export interface Cloud {
  readonly instances: readonly Instance[];
  /** Only VPCs that hold an instance. */
  readonly vpcs: readonly Vpc[];
}

export interface Vpc {
  readonly id: string;
  readonly cidr: string;
  readonly hasResolver: boolean;
  readonly zones: readonly Zone[];
}

export interface Zone {
  /** Lower case with no final dot, like every name here. */
  readonly name: string;
  readonly records: readonly DnsRecord[];
}

export interface DnsRecord {
  readonly name: string;
  readonly type: string;
  readonly ttl: number;
  readonly values: readonly string[];
}

export interface Instance {
  readonly id: string;
  readonly name?: string;
  readonly state: string;
  /** Changes at each start. */
  readonly launched: string;
  readonly image: { readonly name: string; readonly architecture: string };
  readonly userData: Buffer;
  readonly vpcId: string;
  readonly subnetCidr: string;
  readonly privateAddress: string;
  readonly publicAddress?: string;
  readonly ingress: readonly Permission[];
  readonly egress: readonly Permission[];
  readonly routes: readonly Route[];
}

export interface Permission {
  /** `tcp`, `udp`, `icmp`, a protocol's number, or `-1` for all. */
  readonly protocol: string;
  /** For ICMP, the type and the code. */
  readonly fromPort?: number;
  readonly toPort?: number;
  /** Ranges and addresses, with groups and prefix lists already resolved. */
  readonly peers: readonly string[];
}

export interface Route {
  readonly destination: string;
  /** Whether its target is an internet gateway attached to the VPC. */
  readonly toInternet: boolean;
}
