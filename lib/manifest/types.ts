import type { Plan } from '../plan/types';

export const MANIFEST_VERSION = 1;

/** What was deployed: the Plan, and what AWS and Terraform made of it. It holds no secret. */
export interface Manifest {
  readonly version: typeof MANIFEST_VERSION;
  readonly plan: Plan;
  readonly accountId: string;
  readonly vpcId: string;
  readonly s3PrefixListId: string;
  readonly groupIds: Readonly<Record<string, string>>;
  readonly instances: Readonly<Record<string, Instance>>;
  /** By the ids of `keyIds`. */
  readonly publicKeys: Readonly<Record<string, string>>;
}

export interface Instance {
  readonly id: string;
  readonly imageId: string;
  readonly address: string;
  /** Empty for a private host. */
  readonly publicAddress: string;
}

export interface Secrets {
  /** By the ids of `keyIds`. */
  readonly privateKeys: Readonly<Record<string, string>>;
  /** By tenant. Empty unless the proxy asks for passwords. */
  readonly proxyPasswords: Readonly<Record<string, string>>;
  /** By tenant, for those with Windows nodes. */
  readonly adminPasswords: Readonly<Record<string, string>>;
}

/** All that the tools know of a lab. A deploy step is given only the part that it needs. */
export interface Lab {
  readonly manifest: Manifest;
  readonly secrets: Secrets;
}
