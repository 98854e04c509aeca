/** Finds the keys of the file that make Terraform change or replace a host, by comparing two Plans. */
import { isDeepStrictEqual } from 'node:util';
import { disksOf } from '../../model/plan/disks';
import { imageKey, imageOf } from '../../model/plan/images';
import { groupsOf } from '../../model/plan/layout';
import { ruleGroupsOf } from '../../model/plan/paths';
import type { Host, Plan } from '../../model/plan/types';
import { type Preset, PRESETS } from '../../model/settings/systems';
import type { Change } from './types';

/** Each gives the value of a key for one host. */
type Keys = Readonly<Record<string, (plan: Plan, host: Host) => unknown>>;

const REPLACING: Keys = {
  egress: (plan) => plan.egress,
  entry: (plan) => plan.entry,
  'proxy.exit': (plan) => plan.proxy?.exit ?? 'ipv4',
  zones: (plan) => plan.zones,
  cidr: (plan) => plan.cidr,
  domain: ({ lab, dnsZone }) => dnsZone.slice(lab.length + 1),
  'aws.kmsKey': (plan) => plan.kmsKey,
  slot: ({ tenants }, { tenant = '' }) => tenants[tenant]?.slot,
  jumphosts: ({ tenants }, { role, tenant = '' }) => role === 'hop' && tenants[tenant]?.hops[0],
  os: (_, host) => host.os,
  image: (_, host) => imageName(host),
  // Another processor needs another image.
  size: (_, { image }) => ('id' in image ? undefined : image.architecture),
  sshPort: (_, host) => host.sshPort,
  bootCommands: (_, host) => host.bootCommands,
};

const IN_PLACE: Keys = {
  size: (_, host) => host.size,
  diskGb: (_, host) => host.diskGb,
  tags: (plan, host) => ({ ...plan.tags, ...host.tags }),
  instanceProfile: (_, host) => host.instanceProfile,
  // The first disk changes how the root disk is tagged.
  disks: (_, host) => (disksOf(host).length > 0 ? {} : undefined),
  lifetime: ({ lifetime }) => lifetime && `${lifetime}h`,
  protected: (plan) => plan.protected,
  admitRunner: (plan, host) => host.via === undefined && plan.admitRunner,
  allowFrom: (plan, host) => host.via === undefined && groupsOf({ ...plan, admitRunner: false }, host),
  rules: (plan, host) => ruleGroupsOf(plan, host.id),
};

const REASONS: Readonly<Record<string, string>> = {
  tainted: 'it was never finished',
  requested: 'as asked',
};

/** Such as `image: debian-13 → ubuntu-24.04`. Empty for a host that is simply new, or has left the file. */
export function causeOf(
  { resource, action, reason = '' }: Change,
  deployed: Plan | undefined,
  wanted: Plan,
): string {
  const id = String(resource.resource_key);
  const [before, after] = [deployed?.hosts[id], wanted.hosts[id]];
  if (action === 'delete') return '';
  if (action === 'create') return before ? 'it is missing from AWS' : '';
  const keys = Object.entries(action === 'replace' ? REPLACING : IN_PLACE).flatMap(([key, valueOf]) => {
    if (!deployed || !before || !after) return [];
    const [old, now] = [valueOf(deployed, before), valueOf(wanted, after)];
    if (key === 'size' && action === 'replace')
      return old && now && old !== now ? `size: ${before.size} → ${after.size}` : [];
    if (isDeepStrictEqual(old, now)) return [];
    const isShown = key !== 'jumphosts' && [old, now].every((value) => typeof value !== 'object');
    return isShown ? `${key}: ${textOf(old)} → ${textOf(now)}` : key;
  });
  return [REASONS[reason] ?? [], keys].flat().join('; ') || 'it differs from the file, and the log says how';
}

const textOf = (value: unknown): string => `${(value as string | number | boolean | undefined) ?? 'none'}`;

/** As the file names it. */
function imageName({ image, size, diskGb }: Host): string {
  const presets = Object.keys(PRESETS) as Preset[];
  const preset = presets.find(
    (name) => imageKey(imageOf({ image: { preset: name }, size, diskGb })) === imageKey(image),
  );
  return preset ?? ('id' in image ? image.id : `${image.owner}/${image.name}`);
}
