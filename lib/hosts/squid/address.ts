import { uniq } from 'es-toolkit';
import { get } from '../../base/records';
import { PROXY } from '../../model/plan/names';
import type { SetupPlan } from '../../model/plan/needs';
import { serviceHost } from '../../model/plan/partition';
import type { DialLab } from '../../model/steps/lab';

export function credentialsOf({ secrets: { proxyPasswords } }: DialLab, client: string): string | undefined {
  return Object.hasOwn(proxyPasswords, client) ? `${client}:${get(proxyPasswords, client)}` : undefined;
}

/** Empty in a lab with no proxy. */
export function proxyUrl(lab: DialLab, client: string): string {
  const { proxy } = lab.manifest.plan;
  const credentials = credentialsOf(lab, client);
  return proxy ? `http://${credentials ? `${credentials}@` : ''}${proxy.address}:${proxy.port}` : '';
}

/** What a host reaches without the proxy: itself, its metadata, the lab, endpoints, and servers that it calls directly. */
export function noProxy(plan: SetupPlan): string[] {
  const buckets = plan.s3Buckets.flatMap((bucket) => [
    `${bucket}.s3.amazonaws.com`,
    `${bucket}.s3.${plan.region}.amazonaws.com`,
  ]);
  const services = Object.keys(plan.endpoints).flatMap((id) =>
    id === PROXY ? [] : serviceHost(id, plan.region),
  );
  const servers = plan.paths.flatMap(({ to }) => ('cidr' in to && to.domain) || []);
  return uniq([
    'localhost',
    '127.0.0.1',
    '169.254.169.254',
    plan.cidr,
    `.${plan.dnsZone}`,
    ...buckets,
    ...services,
    ...servers,
  ]);
}
