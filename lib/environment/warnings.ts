import { isEverywhere } from '../base/ip-ranges';
import { ofFamily } from '../model/plan/layout';
import { namesHidingSites } from '../model/plan/no-proxy';
import type { Environment } from '../model/settings/types';
import { clusterWarnings } from './cluster-warnings';

/** What is valid, but deserves a second look. */
export function warningsFor(environment: Environment): string[] {
  const { allowFrom, dns, entry, octopus } = environment;
  const warnings: string[] = [];
  const admitted = ofFamily(entry, allowFrom);
  const unused = allowFrom.filter((range) => !admitted.includes(range));
  if (unused.length > 0) warnings.push(`With entry ${entry}, nobody is admitted from ${unused.join(', ')}.`);
  for (const range of admitted.filter(isEverywhere)) {
    warnings.push(
      `allowFrom is ${range}: the whole internet can reach SSH on the first hops and the shared hosts.`,
    );
  }
  if (octopus?.certificate.keyFile !== undefined) {
    warnings.push(
      'octopus.certificate.keyFile gives every node the same private key, so any node can pose as another.',
    );
  }
  if (!dns.firewall && dns.allow.length > 0)
    warnings.push('dns.allow has no effect: with dns.firewall set to false, every name resolves.');
  for (const [tenant, settings] of Object.entries(environment.tenants)) {
    for (const { name, site } of namesHidingSites(environment, tenant, settings)) {
      warnings.push(
        `In ${tenant}, http://${name} goes to squid and is refused, because ${name} in no_proxy would cut off ${site}. ` +
          "In a URL, write the node's full name.",
      );
    }
  }
  return [...warnings, ...clusterWarnings(environment)];
}
