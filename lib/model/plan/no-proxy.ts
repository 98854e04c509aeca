import type { Environment, TenantSettings } from '../settings/types';
import { STOCK_PACKAGE_SERVERS } from './dns-names';
import { hasProxy } from './layout';
import { labDomains } from './presets';
import { downloadDomains, servicePaths } from './services';

/**
 * The names of a tenant's nodes that must stay out of `no_proxy`, each with the site that it would cut off.
 * An entry there also matches the names that end in it, so `app` takes all of the top-level domain .app.
 */
export function namesHidingSites(
  environment: Environment,
  tenant: string,
  settings: TenantSettings,
): { name: string; site: string }[] {
  if (!hasProxy(environment)) return [];
  const sites = [
    ...STOCK_PACKAGE_SERVERS,
    ...labDomains(environment),
    ...settings.allow,
    ...downloadDomains(environment, settings),
    ...servicePaths(environment, tenant, settings).flatMap(({ to }) => ('domain' in to && to.domain) || []),
  ];
  return Object.keys(settings.nodes)
    .sort()
    .flatMap((node) => [node, `${node}.${tenant}`])
    .flatMap((name) => {
      const site = sites.find((each) => each.endsWith(`.${name}`));
      return site === undefined ? [] : { name, site };
    });
}
