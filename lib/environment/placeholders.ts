/** What to assume for a required key that is missing, so that the rest of its section is still checked. */
import { freeSlots, slotMend } from '../model/settings/schema/tenant';
import { childOf, entriesOf, type KeyPath, type SourceNode } from './source-tree';

export interface Placeholder {
  readonly value: string | Readonly<Record<string, string>>;
  /** How to ask for the key. */
  readonly mend: string;
}

function example(key: string, value: string): Placeholder {
  return { value, mend: `Add a line such as "${key}: ${value}".` };
}

/** By path, with `*` for a tenant's name. */
const PLACEHOLDERS = new Map<string, Placeholder>([
  ['region', example('region', 'us-east-1')],
  ['state.bucket', example('bucket', 'my-state')],
  ['openshift.version', example('version', '4.19')],
  ['openshift.baseDomain', example('baseDomain', 'example.com')],
  ['company.ranges', example('ranges', '172.16.0.0/16')],
  ['company.peering.vpc', example('vpc', 'vpc-0123456789abcdef0')],
  ['company.peering.routeTables', example('routeTables', 'rtb-0123456789abcdef0')],
  ['puppet.server', example('server', 'puppet.example.com')],
  ['puppet.agent.apt.url', example('url', 'https://apt.example.com')],
  ['puppet.agent.apt.suite', example('suite', 'bookworm')],
  ['puppet.agent.apt.keyUrl', example('keyUrl', 'https://apt.example.com/key.asc')],
  ['kerberos.realm', example('realm', 'CORP.EXAMPLE.COM')],
  ['kerberos.kdc', example('kdc', 'dc1.corp.example.com')],
  ['awx.url', example('url', 'https://awx.example.com')],
  ['octopus.url', example('url', 'https://octopus.example.com')],
  ['tenants.*.domainJoin.domain', example('domain', 'corp.example.com')],
  ['tenants.*.domainJoin.controllers', example('controllers', '192.0.2.10')],
  ['tenants.*.domainJoin.user', example('user', 'joiner@corp.example.com')],
  [
    'tenants.*.domainJoin.password',
    {
      value: { variable: 'JOIN_PASSWORD' },
      mend: 'Add a line such as "password: { variable: JOIN_PASSWORD }".',
    },
  ],
]);

export function placeholderFor(path: KeyPath, root: SourceNode): Placeholder | undefined {
  const pattern = (path[0] === 'tenants' && path.length > 1 ? path.with(1, '*') : path).join('.');
  if (pattern !== 'tenants.*.slot') return PLACEHOLDERS.get(pattern);
  const slots = entriesOf(root, 'tenants').map(([, tenant]) => childOf(tenant, 'slot')?.value);
  const [free] = freeSlots(slots.filter((slot) => typeof slot === 'string').map(Number));
  return free === undefined ? undefined : { value: String(free), mend: slotMend(free) };
}
