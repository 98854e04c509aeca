import { omit, uniq } from 'es-toolkit';
import type { z } from 'zod';
import { elasticIp } from './account';
import { imageName } from './cluster';
import { allowedDomain } from './domains';
import { flag, list, oneOf, port, section, set, text } from './fields';
import type { Egress } from './layout';
import {
  COREOS_PRESET,
  type HostDefaults,
  machineKeys,
  presetOf,
  toServiceMachine,
  type WithMachine,
} from './machine';

/** Canonical's build. */
const SQUID_IMAGE = 'docker.io/ubuntu/squid:6.6-24.04_edge';

export const allowlist = list(text(allowedDomain)).prefault([]);

export const proxySection = section({
  allow: allowlist.describe('Domains that every tenant may reach. A leading dot takes in the subdomains.'),
  presets: set(oneOf(['openshift']))
    .prefault([])
    .describe('Named lists of domains that every tenant may reach.'),
  auth: flag
    .optional()
    .describe(
      'Whether each tenant must also present its own generated password. Always so with privatelink.',
    ),
  connectPorts: set(port, { min: 1 })
    .prefault([443])
    .describe('Ports to which CONNECT, and so HTTPS, may go.'),
  exit: oneOf(['ipv4', 'ipv6']).prefault('ipv4').describe('The address family over which squid leaves.'),
  container: text(imageName).optional().describe('On Fedora CoreOS, the image that squid runs from.'),
  elasticIp: elasticIp.describe('An Elastic IP of yours for the proxy, which outlives the lab.'),
  ...machineKeys,
});

type ProxySection = z.output<typeof proxySection>;

/** `container` is set if, and only if, the proxy is Fedora CoreOS. */
export type ProxySettings = WithMachine<ProxySection> & { readonly auth: boolean };

export function toProxy(
  proxy: ProxySection,
  { defaults, egress, entry }: HostDefaults & { egress: Egress },
): ProxySettings {
  const isCoreOs = presetOf(proxy.image) === COREOS_PRESET;
  return {
    ...omit(proxy, ['size', 'image', 'diskGb', 'container']),
    machine: toServiceMachine(proxy, defaults, entry),
    allow: uniq(proxy.allow),
    ...(isCoreOs && { container: proxy.container ?? SQUID_IMAGE }),
    auth: proxy.auth ?? egress === 'privatelink',
  };
}
