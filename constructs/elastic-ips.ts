import { EipAssociation } from '@cdktf/provider-aws/lib/eip-association';
import type { Instance } from '@cdktf/provider-aws/lib/instance';
import { DataExternal } from '@cdktf/provider-external/lib/data-external';
import type { Construct } from 'constructs';
import type { Plan } from '../lib/model/plan/types';
import { STATE_NAMES } from '../lib/model/stored/state-names';
import { addBlock, addressOf, dataAddressOf, expr, forEach, type Hcl, idList, literal, local } from './hcl';
import { hookCommand } from './hook-command';
import type { Routing } from './routing';
import { StateCheck } from './state-check';

/** Returns a map from host id to public address, for the hosts whose instance does not tell it. */
export function addElasticIps(scope: Construct, plan: Plan, instances: Instance, routing: Routing): Hcl {
  const wanted = Object.fromEntries(
    Object.values(plan.hosts).flatMap(({ id, elasticIp }) => (elasticIp ? [[id, elasticIp]] : [])),
  );
  const maps = [addAssociations(scope, wanted, instances, routing), addNewAddresses(scope, plan, instances)];
  return local(scope, 'public_addresses', expr(`merge(${maps.join(', ')})`));
}

/** Only the association is the lab's, so the address outlives it. */
function addAssociations(
  scope: Construct,
  wanted: Record<string, string>,
  instances: Instance,
  routing: Routing,
): Hcl {
  if (Object.keys(wanted).length === 0) return '{}';
  const associations = addBlock(EipAssociation, scope, STATE_NAMES.elasticIps, {
    forEach: forEach(local(scope, 'allocation_ids', wanted)),
    allocationId: expr('each.value'),
    instanceId: expr(`${addressOf(instances)}[each.key].id`),
    // Never take it from whatever has it now.
    allowReassociation: false,
    dependsOn: [...routing.resources],
  });
  return `{ for id, association in ${addressOf(associations)} : id => association.public_ip }`;
}

/** In the deploy that takes a host's Elastic IP away, its instance still shows that address. */
function addNewAddresses(scope: Construct, { hosts, region, role }: Plan, instances: Instance): Hcl {
  const held = StateCheck.of(scope)?.result('elasticIps');
  if (!held) return '{}';
  const plain = Object.values(hosts).flatMap(({ id, via, elasticIp }) =>
    via === undefined && !elasticIp ? id : [],
  );
  const access = local(scope, 'aws_access', literal({ region, role }));
  const own = `{ host = each.key, elasticIp = each.value, instanceId = ${addressOf(instances)}[each.key].id }`;
  const found = addBlock(DataExternal, scope, 'new_addresses', {
    forEach: forEach(
      `{ for id, address in jsondecode(${held}) : id => address if contains(${idList(plain)}, id) }`,
    ),
    program: [...hookCommand(scope), 'new-address'],
    // The time is not known in a plan, so the program runs during the apply.
    query: { json: expr(`jsonencode(merge(${access}, ${own}))`), time: expr('timestamp()') },
  });
  return `{ for id, found in ${dataAddressOf(found)} : id => found.result.address }`;
}
