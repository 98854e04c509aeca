import type { Lab } from '../manifest/types';
import type { Plan } from '../plan/types';
import { credentialsOf } from '../squid/client';
import { call, encoded, lines, put } from './script';

/** With no tenant it is the mirror's, which needs no password. */
export function proxyUrl(lab: Lab, tenant?: string): string {
  const { address, port } = lab.manifest.plan.proxy;
  const credentials = tenant && credentialsOf(lab, tenant);
  return `http://${credentials ? `${credentials}@` : ''}${address}:${port}`;
}

/** What a host reaches without the proxy: itself, its metadata, the lab, and buckets behind the endpoint. */
export function noProxy(plan: Plan): string[] {
  const buckets = plan.s3Buckets.flatMap((bucket) => [
    `${bucket}.s3.amazonaws.com`,
    `${bucket}.s3.${plan.region}.amazonaws.com`,
  ]);
  return ['localhost', '127.0.0.1', '169.254.169.254', plan.cidr, `.${plan.dnsZone}`, ...buckets];
}

/** Points a host's package manager and its login sessions at the proxy. */
export function proxyClientCommands(lab: Lab, tenant?: string): string[] {
  const url = proxyUrl(lab, tenant);
  const variables = { http_proxy: url, https_proxy: url, no_proxy: noProxy(lab.manifest.plan).join(',') };
  const environment = Object.entries(variables).flatMap(([name, value]) => [
    `${name}=${value}`,
    `${name.toUpperCase()}=${value}`,
  ]);
  const apt = [`Acquire::http::Proxy "${url}";`, `Acquire::https::Proxy "${url}";`];
  return [
    call('put_block', '/etc/environment', encoded(lines(environment))),
    `if [ -d /etc/apt ]; then ${put('/etc/apt/apt.conf.d/90hoplab-proxy', lines(apt))}; fi`,
    `if [ -f /etc/dnf/dnf.conf ]; then ${call('put_block', '/etc/dnf/dnf.conf', encoded(`proxy=${url}\n`))}; fi`,
  ];
}
