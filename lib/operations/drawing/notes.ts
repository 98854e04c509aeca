/** What a section says in words. */
import { difference } from 'es-toolkit';
import { commas, groupBy } from '../../base/lists';
import { get } from '../../base/records';
import { serversOf } from '../../model/enrolment';
import { domainsOf } from '../../model/plan/clients';
import { PRESETS } from '../../model/plan/presets';
import type { Host, Plan, Tenant } from '../../model/plan/types';
import type { Allowance, Note } from './types';

export function proxyNotes({ proxy }: Plan): Note[] {
  if (!proxy) return [];
  const text = commas(
    `${proxy.address}:${proxy.port}, CONNECT to ${proxy.connectPorts.join(', ')}`,
    proxy.auth && 'with passwords',
    proxy.exit === 'ipv6' && 'leaving over IPv6',
    proxy.container && 'on Fedora CoreOS',
  );
  return [['squid', text]];
}

export function tenantNotes(plan: Plan, { name, nodes, domainJoin }: Tenant): Note[] {
  const hosts = nodes.map((id) => get(plan.hosts, id));
  const alike = (describe: (host: Host) => string | undefined): string =>
    [...groupBy(hosts, (host) => describe(host) ?? '')]
      .filter(([text]) => text)
      .map(([text, same]) => `${same.map(({ id }) => id.slice(name.length + 1)).join(', ')} (${text})`)
      .join('; ');
  const notes: Note[] = [
    ...serversOf(plan).map(({ name: server, model, part }): Note => [
      server,
      alike((host) => host[server] && model.describe(part, host[server])),
    ]),
    ['domain', domainJoin?.domain ?? ''],
  ];
  return notes.filter(([, text]) => text);
}

export function labAllowances({ proxy, region }: Plan): Allowance[] {
  const domains = withPresetsNamed(proxy?.allow ?? [], [], region);
  return [{ domains: domains.length > 0 ? domains : ['no domain listed'] }];
}

export function clusterAllowances(plan: Plan): Allowance[] {
  return beyondLab(plan, 'OpenShift', plan.openshift?.allow ?? []);
}

export function tenantAllowances(plan: Plan, tenant: Tenant): Allowance[] {
  return beyondLab(plan, tenant.name, domainsOf(plan, tenant));
}

function beyondLab({ proxy, region }: Plan, client: string, allow: readonly string[]): Allowance[] {
  const domains = proxy ? withPresetsNamed(allow, proxy.allow, region) : [];
  return domains.length > 0 ? [{ client, domains }] : [];
}

/** The domains that are not `known`. The Plan has presets spelt out, at dozens of domains each. */
function withPresetsNamed(domains: readonly string[], known: readonly string[], region: string): string[] {
  const all = new Set(domains);
  const rest = new Set(difference(domains, known));
  const presets: string[] = [];
  for (const [name, domainsIn] of Object.entries(PRESETS)) {
    const preset = domainsIn(region);
    if (!preset.every((domain) => all.has(domain)) || !preset.some((domain) => rest.has(domain))) continue;
    for (const domain of preset) rest.delete(domain);
    presets.push(`the ${name} preset`);
  }
  return [...rest, ...presets];
}
