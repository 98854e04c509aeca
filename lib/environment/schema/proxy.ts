import type { z } from 'zod';
import type { Machine, ProxySettings } from '../types';
import { allowedDomain } from './domains';
import { flag, list, port, section, text } from './fields';
import { machineKeys, toServiceMachine } from './machine';

export const allowlist = list(text(allowedDomain)).prefault([]);

export const proxySection = section({
  allow: allowlist.describe('Domains that every tenant may reach. A leading dot takes in the subdomains.'),
  auth: flag.prefault(false).describe('Whether each tenant must also present its own generated password.'),
  connectPorts: list(port, { min: 1 })
    .prefault([443])
    .describe('Ports to which CONNECT, and so HTTPS, may go.'),
  ...machineKeys,
});

export function toProxy(proxy: z.output<typeof proxySection>, defaults: Machine): ProxySettings {
  return {
    machine: toServiceMachine(proxy, defaults),
    allow: [...new Set(proxy.allow)],
    auth: proxy.auth,
    connectPorts: [...new Set(proxy.connectPorts)],
  };
}
