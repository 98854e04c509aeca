/** Checks of what a lab shares with its account, and with other instances of its file. */
import { uniq } from 'es-toolkit';
import { buildPlan } from '../../model/plan';
import { hasPublicIpv4 } from '../../model/plan/layout';
import { PROXY, splitLabName } from '../../model/plan/names';
import type { Environment } from '../../model/settings/types';
import type { Problem } from '../problems';
import { MAX_TAGS } from './cross';
import type { UnderCheck } from './types';

export function* checkAccount({ environment, isIntact }: UnderCheck): Iterable<Problem> {
  const { account, aws, admitRunner, entry, company, name, tags } = environment;
  if (account && aws.role && !aws.role.includes(`:${account}:`)) {
    yield {
      path: ['aws', 'role'],
      message: `This role is not in the account ${account}.`,
      mend: 'Mend one of the two.',
    };
  }
  const nodes = Object.values(environment.tenants).flatMap((tenant) => Object.values(tenant.nodes));
  // More than that are refused anyway.
  const tagKeys = uniq(
    [{ tags }, ...nodes].flatMap((each) => Object.keys(each.tags ?? {}).slice(0, MAX_TAGS)),
  );
  for (const [index, key] of aws.ignoreTags.entries()) {
    const own = tagKeys.find((tag) => (key.endsWith('*') ? tag.startsWith(key.slice(0, -1)) : tag === key));
    if (own)
      yield {
        path: ['aws', 'ignoreTags', index],
        message: `The lab sets the tag ${own} itself.`,
        mend: 'Remove one of the two.',
      };
  }
  if (admitRunner && entry === 'ssm') {
    yield {
      path: ['admitRunner'],
      message: 'With entry ssm, no address is admitted, and none needs to be.',
      mend: 'Remove this key.',
    };
  }
  if (environment.protected && environment.lifetime !== undefined) {
    yield { path: ['lifetime'], message: 'A protected lab is never swept.', mend: 'Remove one of the two.' };
  }
  if (company && splitLabName(name).instance) {
    yield {
      path: ['company'],
      message: 'All instances of this file have one cidr, and the company can route it to only one.',
      mend: 'Give each such lab a file and a cidr of its own.',
    };
  }
  if (isIntact('entry') && isIntact('egress')) yield* checkElasticIps(environment);
}

function* checkElasticIps(environment: Environment): Iterable<Problem> {
  const wanted = [
    { path: ['proxy'], id: environment.proxy.elasticIp, tenant: undefined },
    ...Object.entries(environment.tenants).map(([tenant, { elasticIp }]) => ({
      path: ['tenants', tenant],
      id: elasticIp,
      tenant,
    })),
  ].filter(({ id }) => id !== undefined);
  if (wanted.length === 0) return;
  const plan = buildPlan(environment);
  for (const [index, { path, id, tenant }] of wanted.entries()) {
    const host = plan.hosts[tenant === undefined ? PROXY : (plan.tenants[tenant]?.hops[0] ?? '')];
    const fault = [
      splitLabName(plan.lab).instance && 'Instances of one file cannot share an address.',
      wanted.findIndex((other) => other.id === id) < index && 'Another host has this one.',
      !(host && hasPublicIpv4(plan, host)) &&
        'In this layout, there is no host with a public IPv4 address to give it to.',
    ].find(Boolean);
    if (fault) yield { path: [...path, 'elasticIp'], message: fault, mend: 'Remove this key.' };
  }
}
