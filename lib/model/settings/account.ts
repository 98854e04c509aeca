export interface StateBucket {
  readonly bucket: string;
  /** With no slash at either end. */
  readonly prefix: string;
  readonly region: string;
  readonly kmsKey?: string;
}

/** For locked-down accounts. */
export interface AwsSettings {
  /** Assumed for every call to AWS, those for state too. */
  readonly role?: string;
  /** For the roles that the lab makes. */
  readonly permissionsBoundary?: string;
  /** For the hosts' disks. */
  readonly kmsKey?: string;
  /** Keys that something else puts on resources. One that ends in `*` is a prefix. */
  readonly ignoreTags: readonly string[];
}
