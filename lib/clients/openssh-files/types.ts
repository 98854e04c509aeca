import type { Endpoint } from '../../model/settings/types';
import type { Route } from '../ssh/chain';

export interface ConfiguredForward {
  readonly bind: string;
  readonly port: number;
  readonly to: Endpoint;
}

/** A chain that hoplab did not build, as read from a file. */
export interface ChainConfig {
  /** From the outside in, each with `via` naming the one before. Names are unique. */
  readonly routes: Route[];
  readonly forwards: ConfiguredForward[];
  /** Where the file wants a SOCKS proxy, as `address:port`. */
  readonly socks?: string;
  /** What the file asks for that is not honoured. */
  readonly warnings: string[];
}

/** Takes one line for `ChainConfig.warnings`. */
export type Warn = (message: string) => void;
