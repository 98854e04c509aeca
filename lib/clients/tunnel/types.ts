import type { Route } from '../ssh/chain';
import type { Forward, ListenAddress } from './addresses';

/** A tunnel to open, whether a lab, an ssh_config or a file of variables described it. */
export interface TunnelSpec {
  /** From the outside in. */
  readonly hops: readonly Route[];
  readonly socks: ListenAddress;
  readonly forwards: readonly Forward[];
  /** Variables that programs need in order to use the forwards. */
  readonly env: Readonly<Record<string, string>>;
  /** An error's message, with the remedy if one is known. */
  readonly explain: (error: unknown) => string;
}
