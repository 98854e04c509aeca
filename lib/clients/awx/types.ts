import type { AwxOwner } from '../../model/stored/hook-inputs';
import type { Inventory } from '../../model/stored/inventory';

/** What AWX should hold for one tenant. */
export interface AwxTenant extends AwxOwner {
  /** It must exist already. */
  readonly organization: string;
  /** The container group's override. */
  readonly pod: { readonly metadata: { readonly annotations?: Readonly<Record<string, string>> } };
  /** How many of its jobs AWX starts at once. */
  readonly maxJobs: number;
  readonly cluster: { readonly url: string; readonly token: string; readonly ca: string };
  readonly machine: { readonly username: string; readonly privateKey: string; readonly password?: string };
  readonly inventory: Inventory;
}
