import pRetry from 'p-retry';
import { HoplabError, messageOf } from '../../base/errors';
import { withAws } from '../../clients/aws/client';
import { itemsOf } from '../../clients/aws/listing';
import type { SshConnection } from '../../clients/ssh/connection';
import { call, runScript } from '../../hosts/shell/script';
import { STOCK_PACKAGE_SERVERS } from '../../model/plan/dns-names';
import { covers } from '../../model/plan/domains';
import type { DialPlan } from '../../model/plan/needs';
import type { StepManifest } from '../../model/steps/lab';

const BUSY_MS = 2 * 60_000;

/** Lets an image's own package servers through the DNS firewall. `host` is the one that will look them up. */
export async function permitLookups(
  { plan, packageServerListId: FirewallDomainListId }: StepManifest<DialPlan>,
  host: SshConnection,
  packageServers: readonly string[],
): Promise<void> {
  const wanted = packageServers.filter((name) => !STOCK_PACKAGE_SERVERS.some((entry) => covers(entry, name)));
  if (FirewallDomainListId === undefined || wanted.length === 0) return;
  const addMissing = (): Promise<void> =>
    withAws('resolver', plan, async (resolver) => {
      const listed = await itemsOf(
        resolver.paginateListFirewallDomains({ FirewallDomainListId }),
        (page) => page.Domains,
      );
      const Domains = wanted.filter((name) => !listed.includes(`${name}.`));
      if (Domains.length > 0)
        await resolver.updateFirewallDomains({ FirewallDomainListId, Operation: 'ADD', Domains });
    });
  try {
    // Tenants are set up side by side, and a list takes one change at a time.
    await pRetry(addMissing, {
      retries: Infinity,
      maxTimeout: 5000,
      maxRetryTime: BUSY_MS,
      shouldRetry: ({ error }) => error.name === 'ConflictException',
    });
  } catch (error) {
    throw new HoplabError(
      `Cannot add the package servers ${wanted.join(', ')} to the DNS firewall: ${messageOf(error)}\n` +
        '  Remedy: give this shell AWS credentials that allow route53resolver:ListFirewallDomains and UpdateFirewallDomains',
    );
  }
  await runScript(host, 'look up its package servers', [call('await_names', ...wanted)]);
}
