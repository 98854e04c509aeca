import { hostRecordsIn } from '../../lab/state/host-records';
import { holdsResources, readState, type State } from '../../lab/state/read';
import type { StatePlace } from '../../model/stored/state-place';
import { recordKey, routeKey } from './aws/resource';

export interface States {
  readonly lab: State;
  readonly cluster: State;
}

/** A destroy of AWS alone leaves the cluster stack's state behind. With no lab, it records nothing of use. */
export async function readStates(name: string, place: StatePlace): Promise<States> {
  const [lab, cluster] = await Promise.all([
    readState(name, 'lab', place),
    readState(name, 'cluster', place),
  ]);
  return { lab, cluster: holdsResources(lab) ? cluster : {} };
}

/** Every id under which sweep may meet something that a state records. */
export function recordedIds(state: State): Set<string> {
  const { zoneId, addresses = {} } = hostRecordsIn(state) ?? {};
  const ids = (state.resources ?? [])
    .filter(({ mode }) => mode !== 'data')
    .flatMap(({ type, instances }) => instances.flatMap(({ attributes }) => idsOf(type, attributes)));
  const records = Object.keys(addresses).map((name) => recordKey(zoneId, name, 'A'));
  return new Set([...ids.filter((id) => typeof id === 'string'), ...records]);
}

function idsOf(type: string, values: Readonly<Record<string, unknown>>): unknown[] {
  // A role and a profile may have one name, as may objects of two kinds in a namespace.
  if (/^(kubernetes_|aws_iam_(role|instance_profile)$)/.test(type)) return [`${type} ${String(values.id)}`];
  if (type === 'aws_route53_record') return [recordKey(values.zone_id, values.name, values.type)];
  if (type === 'aws_route') {
    const destinations = [values.destination_cidr_block, values.destination_ipv6_cidr_block];
    return destinations.filter(Boolean).map((range) => routeKey(values.route_table_id, range));
  }
  const disks = [values.root_block_device, values.ebs_block_device].flat() as ({
    volume_id?: string;
  } | null)[];
  return [values.id, ...disks.map((disk) => disk?.volume_id)];
}
