import { HoplabError } from '../../base/errors';
import type { Log } from '../../base/log';
import { get } from '../../base/records';
import type { Chain } from '../../clients/ssh/chain';
import { proxyUrl } from '../../hosts/squid/address';
import { systemOf } from '../../hosts/systems';
import { dialThrough } from '../../lab/access/dial';
import { explainByInstance } from '../../lab/access/instance-faults';
import { withOperatorChain } from '../../lab/access/routes';
import { enrolmentsOf } from '../../model/enrolment';
import { labMark } from '../../model/plan/names';
import { variablesIn } from '../../model/plan/user-code';
import type { EnrolInput } from '../../model/steps/inputs';
import { explainingDenials } from '../configure/denials';
import { loginAfterRestart } from './restart';
import { SERVERS } from './servers';
import type { Enrolling, NodeContext } from './types';

/** Enrols one node in each of its servers. Safe to repeat. */
export async function enrol(input: EnrolInput, log: Log): Promise<void> {
  const { plan } = input.manifest;
  await withOperatorChain(input, async (chain) => {
    const node = await contextOf(input, chain, log);
    const facts: Record<string, unknown> = {
      lab: plan.lab,
      tenant: input.tenant,
      node: input.node,
      groups: node.host.groups ?? [],
      vars: variablesIn(node.host),
    };
    const begun: Enrolling[] = [];
    for (const { name, part, node: own } of enrolmentsOf(plan, node.host)) {
      const enrolling = await SERVERS[name].beginEnrolment(node, part, own);
      begun.push(enrolling);
      facts[name] = enrolling.facts;
    }
    for (const enrolling of begun) await enrolling.finish(facts);
  }).catch(async (error: unknown) => {
    throw new HoplabError(await explainByInstance(input.manifest, error));
  });
}

async function contextOf(input: EnrolInput, chain: Chain, log: Log): Promise<NodeContext> {
  const { plan, instances, accountId } = input.manifest;
  const host = get(plan.hosts, input.node);
  let connection = await chain.connect(host.id);
  return {
    lab: input,
    plan,
    host,
    instance: get(instances, host.id),
    system: systemOf(host),
    get connection() {
      return connection;
    },
    reconnect: async () => (connection = await loginAfterRestart(chain, host.id)),
    mark: labMark(plan, accountId),
    proxyUrl: proxyUrl(input, input.tenant),
    log: (line) => log(`${host.id}: ${line}`),
    dialTo: (server) => dialThrough(chain, server),
    downloading: (work) => explainingDenials(chain, input, host, work),
  };
}
