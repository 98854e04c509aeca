import { firewallDomains } from '../../model/plan/dns-names';
import { hasPublicIpv4, layoutOf } from '../../model/plan/layout';
import type { Host, Plan } from '../../model/plan/types';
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
  /** Windows nodes. They are priced as Linux, so `monthly` leaves out their licences. */
  readonly windowsLicences: number;
  /** US dollars, before traffic. */
  readonly monthly: number;
}

export function estimateCost(plan: Plan): Cost {
  const hosts = Object.values(plan.hosts);
  const instances = countBySize(hosts);
  const diskGb = sum(hosts.map((host) => host.diskGb));
  const publicIpv4 = hosts.filter((host) => hasPublicIpv4(plan, host)).length;

  const lines = [
    ...instances.flatMap(({ size, count }) => {
      const price = hourlyPrice(size);
      return price === undefined ? [] : [hourly(size, count, price)];
    }),
    line('disks', `${diskGb} GB x $${PRICES.diskPerGbMonth}`, diskGb * PRICES.diskPerGbMonth),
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
    windowsLicences: hosts.filter((host) => host.os === 'windows').length,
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

function countBySize(hosts: readonly Host[]): Cost['notPriced'] {
  const sizes = hosts.map((host) => host.size).sort();
  return [...new Set(sizes)].map((size) => ({ size, count: sizes.filter((other) => other === size).length }));
}

function hourly(item: string, count: number, price: number): CostLine {
  return line(item, `${count} x $${price}/h x ${HOURS_PER_MONTH} h`, count * price * HOURS_PER_MONTH);
}

function line(item: string, arithmetic: string, monthly: number): CostLine {
  return { item, arithmetic, monthly: toCents(monthly) };
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

function toCents(amount: number): number {
  return Math.round(amount * 100) / 100;
}
