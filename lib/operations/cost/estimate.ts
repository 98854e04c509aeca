import { countBy, partition, sum } from 'es-toolkit';
import { sortedEntries, when } from '../../base/records';
import { disksIn } from '../../model/plan/disks';
import { firewallDomains } from '../../model/plan/dns-names';
import { paysForRhel } from '../../model/plan/images';
import { hasPublicIpv4, layoutOf } from '../../model/plan/layout';
import { estimateVcpus } from '../../model/plan/quotas';
import type { Plan } from '../../model/plan/types';
import { factsOf } from '../../model/settings/systems';
import { hourlyPrice, HOURS_PER_MONTH, PRICE_REGION, PRICES } from './prices';

export interface CostLine {
  readonly item: string;
  readonly arithmetic: string;
  readonly monthly: number;
}

export interface Cost {
  /** The region whose prices were used, which need not be the lab's. */
  readonly priceRegion: string;
  readonly lines: readonly CostLine[];
  /** How many public IPv4 addresses the lab holds. */
  readonly publicIpv4: number;
  /** Instances with no known price. `monthly` leaves them out. */
  readonly notPriced: readonly { readonly size: string; readonly count: number }[];
  /** How many hosts run each system whose licence fee has no known price. `monthly` leaves those fees out. */
  readonly licences: Readonly<Record<string, number>>;
  readonly windowsLicences: number;
  /** US dollars, before traffic. */
  readonly monthly: number;
}

export function estimateCost(plan: Plan): Cost {
  const hosts = Object.values(plan.hosts);
  const sizes = countBy(hosts, ({ size }) => size);
  const instances = sortedEntries(sizes).map(([size, count]) => ({ size, count }));
  const licensed = hosts.map(factsOf).filter(({ hasLicenceFee }) => hasLicenceFee);
  const [rhel, largeRhel] = partition(
    hosts.filter(paysForRhel).map(({ size }) => estimateVcpus(size)),
    (vcpus) => vcpus <= PRICES.rhel.upToVcpus,
  );
  const licences = countBy([...licensed.map(({ label }) => label), ...largeRhel.map(() => 'RHEL')], String);
  const diskGb = sum(hosts.map((host) => host.diskGb));
  const dataGb = sum(disksIn(plan).map(({ sizeGb }) => sizeGb));
  const publicIpv4 = hosts.filter((host) => hasPublicIpv4(plan, host)).length;

  const lines = [
    ...instances.flatMap(({ size, count }) => {
      const price = hourlyPrice(size);
      return price === undefined ? [] : [hourly(size, count, price)];
    }),
    ...when(rhel.length, hourly('RHEL licence, by vCPU', sum(rhel), PRICES.rhel.perVcpuHour)),
    line('disks', `${diskGb} GB x $${PRICES.diskPerGbMonth}`, diskGb * PRICES.diskPerGbMonth),
    ...when(
      dataGb,
      line('data disks', `${dataGb} GB x $${PRICES.diskPerGbMonth}`, dataGb * PRICES.diskPerGbMonth),
    ),
    hourly('public IPv4', publicIpv4, PRICES.publicAddressPerHour),
    ...networkLines(plan),
    line('private DNS zone', `1 x ${dollars(PRICES.hostedZonePerMonth)}`, PRICES.hostedZonePerMonth),
    ...firewallLines(plan),
  ];
  return {
    priceRegion: PRICE_REGION,
    lines,
    publicIpv4,
    notPriced: instances.filter(({ size }) => hourlyPrice(size) === undefined),
    licences,
    windowsLicences: licences.Windows ?? 0,
    // A sum of rounded lines, so that the printed column adds up.
    monthly: toCents(sum(lines.map(({ monthly }) => monthly))),
  };
}

export function dollars(amount: number): string {
  return `$${amount.toFixed(2)}`;
}

function networkLines(plan: Plan): CostLine[] {
  const { endpoints, company } = plan;
  const items: [item: string, count: number, price: number][] = [
    ['interface endpoints', Object.keys(endpoints).length, PRICES.endpointPerHour],
    ['load balancer', layoutOf(plan).hasBalancer ? 1 : 0, PRICES.balancerPerHour],
    ['transit attachment', company?.transitGateway ? 1 : 0, PRICES.transitAttachmentPerHour],
    ['DNS forwarding', company?.dns.domains.length ? 2 : 0, PRICES.resolverAddressPerHour],
  ];
  return items.filter(([, count]) => count > 0).map((item) => hourly(...item));
}

function firewallLines(plan: Plan): CostLine[] {
  if (!plan.dnsFirewall) return [];
  // One more entry stands for all other names.
  const count = firewallDomains(plan).length + 1;
  const price = PRICES.firewallDomainPerMonth;
  return [line('DNS firewall', `${count} names x $${price}`, count * price)];
}

function hourly(item: string, count: number, price: number): CostLine {
  return line(item, `${count} x $${price}/h x ${HOURS_PER_MONTH} h`, count * price * HOURS_PER_MONTH);
}

function line(item: string, arithmetic: string, monthly: number): CostLine {
  return { item, arithmetic, monthly: toCents(monthly) };
}

function toCents(amount: number): number {
  return Math.round(amount * 100) / 100;
}
