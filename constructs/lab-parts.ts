/** What a `Lab` hands out. Ids and addresses are tokens, which work in another stack too. */

/** A host that the lab builds. */
export interface LabHost {
  /** Such as `proxy`, `shop/hop1` or `shop/web1`. */
  readonly id: string;
  /** Its name in the lab's private DNS zone. */
  readonly fqdn: string;
  readonly instanceId: string;
  readonly privateIp: string;
  /** Empty for a host that has no public IPv4 address. */
  readonly publicIp: string;
  readonly subnetId: string;
  /** Name it as a source in your own groups. A deploy removes any rule that is added to it. */
  readonly securityGroupId: string;
}

/** The lab's only way to the internet. */
export interface SquidProxy extends LabHost {
  /** What the lab's hosts have in `http_proxy`, without a password. */
  readonly url: string;
}

/** The jumphosts in front of a tenant's nodes. */
export interface JumphostChain {
  /** Those that the lab builds, from the public one inwards. */
  readonly hops: readonly LabHost[];
}

/** Where AWX runs a tenant's jobs. */
export interface ContainerGroup {
  /** Its name in AWX, which the tenant's inventory and credentials have too. */
  readonly name: string;
  readonly namespace: string;
  readonly serviceAccount: string;
}

export interface LabTenant {
  readonly name: string;
  /** The range that holds its hops and nodes. */
  readonly cidr: string;
  readonly chain: JumphostChain;
  /** Those that the lab builds. */
  readonly nodes: readonly LabHost[];
  /** Reading it throws if the lab builds no node for this tenant. */
  readonly nodeSubnetId: string;
  /** Reading it throws if the lab has no `cluster` section. */
  readonly containerGroup: ContainerGroup;
}
