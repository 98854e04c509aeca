import { mapKeys } from 'es-toolkit';
import { qualifiedName } from '../../model/plan/names';
import type { HostRecords } from '../../model/steps/inputs';
import { attributesIn, type State } from './read';

/** The DNS records that the hosts in a lab stack's state should have. Nothing if it has no zone. */
export function hostRecordsIn(state: State): HostRecords | undefined {
  const [zoneId, zone] = ['id', 'name'].map(
    (attribute) => attributesIn<string>(state, 'aws_route53_zone', 'zone', attribute)[''],
  );
  if (!zoneId || !zone) return undefined;
  const byHost = attributesIn<string>(state, 'aws_instance', 'hosts', 'private_ip');
  return { zoneId, addresses: mapKeys(byHost, (_, id) => qualifiedName(id, zone)) };
}
