import { HoplabError } from '../../../base/errors';
import type { SshConnection } from '../../../clients/ssh/connection';
import { OPERATOR_USER } from '../../../model/plan/names';
import { internetOptions, proxyParts, proxySecrets, winHttpBypass } from './proxy';
import { ask } from './run';

export interface WindowsSpec {
  readonly fqdn: string;
  readonly hostKey: { readonly privateKey: string; readonly publicKey: string };
  /** Besides the key in user data, which always logs in. */
  readonly operatorKeys: readonly string[];
  /** The tenant's local administrator. */
  readonly user: string;
  readonly password: string;
  readonly userKeys: readonly string[];
  /** `url` may hold a password, and is empty in a lab with no proxy. `bypass` is written as for `no_proxy`. */
  readonly proxy: { readonly url: string; readonly bypass: readonly string[] };
  readonly domainJoin?: {
    readonly domain: string;
    readonly controllers: readonly string[];
    readonly user: string;
    readonly password: string;
    readonly ou?: string;
  };
}

/** Sets up a booted node. It is safe to repeat. A node that is `restarting` goes down some seconds later. */
export async function configureWindows(
  node: SshConnection,
  spec: WindowsSpec,
): Promise<{ restarting: boolean }> {
  const { proxy, hostKey, password, domainJoin } = spec;
  // Windows ignores case in the names of accounts and of their key files.
  if (spec.user.toLowerCase() === OPERATOR_USER) {
    throw new HoplabError(
      `${node.target.name}: "${spec.user}" is the operator's account. Choose another user.`,
    );
  }
  return ask(node, {
    task: 'set up Windows',
    scripts: [
      'accounts',
      'host-key',
      'winrm',
      ...(proxy.url ? (['service-proxy', 'proxy'] as const) : []),
      'domain-join',
    ],
    data: {
      ...spec,
      operator: OPERATOR_USER,
      proxy: {
        url: proxy.url,
        noProxy: proxy.bypass.join(','),
        server: proxyParts(proxy.url).server,
        bypassList: winHttpBypass(proxy.bypass),
        internetOptions: internetOptions(proxyParts(proxy.url).server, winHttpBypass(proxy.bypass)),
      },
    },
    secrets: [password, hostKey.privateKey, domainJoin?.password ?? '', ...proxySecrets(proxy.url)],
  });
}
