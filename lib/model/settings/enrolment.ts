import type { Source } from '../../base/sources';

export interface Endpoint {
  /** The name in the server's certificate. The DNS name of one of the lab's nodes means that node. */
  readonly host: string;
  readonly port: number;
}

export interface AptSource {
  readonly url: string;
  readonly suite: string;
  readonly component: string;
  /** An https URL of the repository's signing key. */
  readonly keyUrl: string;
}

/** Where Puppet's agent or the Tentacle comes from. */
export interface PackageSettings {
  /** The name of the Linux package. */
  readonly package: string;
  /** The Linux package's version, or the start of it, such as 8.10. The newest if left out. */
  readonly version?: string;
  /** The image's own repositories if left out. */
  readonly apt?: AptSource;
  /** An https URL of the Windows installer. */
  readonly msi: string;
  /** The installer's digest, which takes the place of its signature. */
  readonly sha256?: string;
  /** The file names no installer, so a Windows node that has an agent keeps it. */
  readonly keepInstalled?: boolean;
}

export interface PuppetSettings {
  readonly server: Endpoint;
  readonly puppetdb?: Endpoint;
  /** Whether the runner, like the nodes, reaches the servers from the proxy's address. */
  readonly viaProxy: boolean;
  /** The CA bundle, and the client certificate and key with which hoplab calls the CA. */
  readonly ca: Source;
  readonly cert: Source;
  readonly key: Source;
  readonly agent: PackageSettings;
  /** Those of every node. */
  readonly facts: Readonly<Record<string, string>>;
  /** Whether enrolment removes a record that an earlier host of this lab left under the same name. */
  readonly clearStale: boolean;
}

/** The lab's values with the node's own laid over them. */
export interface PuppetNode {
  readonly environment: string;
  readonly role?: string;
  /** Only the node's own. `factsOf` adds the lab's. */
  readonly facts: Readonly<Record<string, string>>;
}

export interface Subject {
  readonly C?: string;
  readonly ST?: string;
  readonly L?: string;
  readonly O?: string;
  readonly OU?: string;
}

export interface OctopusSettings {
  /** https, with no trailing slash. */
  readonly url: string;
  /** Where polling Tentacles connect. */
  readonly polling: Endpoint;
  readonly viaProxy: boolean;
  /** The server's public ranges, from which it reaches listening Tentacles by way of squid. */
  readonly connectsFrom: readonly string[];
  readonly apiKey: Source;
  /** A private CA bundle for `url`. */
  readonly ca?: Source;
  /** A name or an id. */
  readonly space: string;
  /** These two are for the nodes that list none of their own. */
  readonly environments: readonly string[];
  readonly roles: readonly string[];
  /** With `puppet`, hoplab only delivers the certificate and cleans up. */
  readonly installedBy: 'hoplab' | 'puppet';
  readonly waitForHealth: boolean;
  readonly clearStale: boolean;
  readonly tentacle: PackageSettings;
  readonly certificate: {
    readonly subject: Subject;
    readonly days: number;
    /** One RSA key for all nodes, relative to the project. Each node gets its own if left out. */
    readonly keyFile?: string;
  };
}

/** A list is left out where the node takes the lab's, which `octopusSettingsOf` fills in. */
export interface OctopusNode {
  readonly mode: 'polling' | 'listening';
  readonly environments?: readonly string[];
  readonly roles?: readonly string[];
}

export interface DomainJoin {
  readonly domain: string;
  /** IPv4 addresses, which also become the nodes' DNS servers. */
  readonly controllers: readonly string[];
  readonly user: string;
  readonly password: Source;
  readonly ou?: string;
}
