import type { Source } from '../../base/sources';

export interface ClusterSettings {
  /** A context of KUBECONFIG; the current one if left out. */
  readonly context?: string;
  /** The API's URL. The context's if left out. */
  readonly api?: string;
  /** Whether Terraform calls the API through squid. */
  readonly viaProxy: boolean;
  /** The ranges from which job pods reach the first hops. */
  readonly egressFrom: readonly string[];
  /** For each namespace. */
  readonly quota: { readonly pods: number; readonly cpu: string; readonly memory: string };
  readonly pullSecrets: readonly Source[];
  /** Whether AWX may make the Secret that an execution environment's registry credential takes. */
  readonly eeCredentials: boolean;
  /** `socks` is a loopback port, or the path of a Unix socket. */
  readonly tunnel: { readonly image: string; readonly socks: number | string };
}

export interface AwxSettings {
  readonly url: string;
  readonly token: Source;
  readonly ca?: Source;
  /** For the tenants that name none. Each tenant's own name if left out. */
  readonly organization?: string;
  /** The cluster's API as AWX reaches it. */
  readonly clusterUrl?: string;
  readonly clusterCa?: Source;
  /** Whether a destroy leaves the objects in AWX, for the next deploy to update. */
  readonly keep: boolean;
}
