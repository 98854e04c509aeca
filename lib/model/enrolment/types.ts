import { fields, number, optional, type Shape, string } from '../../base/shape';
import type { Endpoint, PackageSettings } from '../settings/types';

export interface Server extends Endpoint {
  /** The host from which the runner calls it: the proxy, or the node that it runs on. Left out for a direct call. */
  readonly via?: string;
}

export const serverShape = fields({ host: string, port: number, via: optional(string) });

/** All that it takes to call a server. The destroy hooks keep a copy, so it holds no secret. */
export interface Access {
  readonly server: Server;
}

/** Nodes call the server, unless it `callsIn` to them. */
export interface Link {
  readonly server: Server;
  readonly isUsed: boolean;
  /** The nodes' port, and the ranges from which a server on the internet calls it. */
  readonly callsIn?: { readonly port: number; readonly from: readonly string[] };
}

/** Names that must exist on a server, by their kind. */
export type Expected = Partial<Record<string, readonly string[]>>;

/** The pure half of a server that nodes enrol in. `Part` is its part of the Plan. */
export interface ServerModel<Settings, Node, Part extends { readonly access: Access }, Proof> {
  /** Its own port of squid behind PrivateLink. See `SERVICE_PROXY_PORTS`. */
  readonly proxyPort: number;
  plan(settings: Settings, lab: Planner): Part;
  /** What the runner calls, by the names that reports show. `access.server` comes first. */
  endpoints(access: Part['access']): Record<string, Server | undefined>;
  /** Every link that a node could have, and whether one of these nodes does. */
  links(part: Part, nodes: readonly Node[]): Link[];
  /** The package that nodes download, if any. */
  download(settings: Settings): PackageSettings | undefined;
  /** Checked before any host is built. */
  expects?(part: Part, nodes: readonly Node[]): Expected;
  /**
   * What a node's destroy hook stores. The `proof` tells its record from a namesake's. A change of that or of the
   * `identity` fires the hook, so a later release must give the same values.
   */
  record(access: Part['access'], node: Node, built: BuiltNode): { proof: Proof; identity: object };
  /** What state must hold of the access, of the proof, and of the rest of the part. */
  readonly shapes: { access: Shape; proof: Record<keyof Proof, Shape>; part?: Record<string, Shape> };
  /** The settings that end up on a node or in its record. When they change, it enrols again. */
  watched(part: Part, node: Node, values: TerraformValues<Part>): unknown[];
  /** The words of `hoplab check` for the server and for a node. */
  summary(settings: Settings): (string | undefined)[];
  describe(part: Part, node: Node): string;
}

interface Planner {
  /** Takes a URL too. */
  readonly locate: (endpoint: Endpoint | string) => Server;
  /** In a disconnected lab, the image brings the package. */
  readonly downloadable: (settings: PackageSettings) => PackageSettings;
}

/** Terraform's references to what a deploy makes. */
interface BuiltNode {
  readonly instance: string;
  /** The lab's mark without its id. */
  readonly mark: string;
  readonly thumbprint: () => string;
}

export interface TerraformValues<Part> {
  /** Keeps users' text from being read as an expression. */
  readonly literal: <T>(value: T) => T;
  /** A reference to a value that all nodes share, so that the stack holds it once. */
  readonly shared: (key: keyof Part & string) => string;
}
