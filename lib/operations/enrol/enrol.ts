import { HoplabError } from '../../base/errors';
import type { Log } from '../../base/log';
import { get } from '../../base/records';
import type { Chain } from '../../clients/ssh/chain';
import { proxyUrl } from '../../hosts/squid/address';
import { systemOf } from '../../hosts/systems';
import { dialThrough } from '../../lab/access/dial';
import { explainByInstance } from '../../lab/access/instance-faults';
import { operatorChain } from '../../lab/access/routes';
import { labMark } from '../../model/plan/names';
import type { EnrolInput } from '../../model/steps/inputs';
import { explainingDenials } from '../configure/denials';
import type { NodeContext } from './context';
import { OctopusEnrolment } from './octopus';
import { enrolInPuppet } from './puppet';
import { loginAfterRestart } from './restart';

/** Delivers a node's certificate, makes its first Puppet run, and registers its Tentacle. Safe to repeat. */
export async function enrol(input: EnrolInput, log: Log): Promise<void> {
  const { plan } = input.manifest;
  const chain = operatorChain(input);
  try {
    const node = await contextOf(input, chain, log);
    const { puppet, octopus } = node.host;
    const tentacle =
      plan.octopus && octopus && input.certificate
        ? await OctopusEnrolment.begin(node, plan.octopus, octopus, input.certificate)
        : undefined;
    if (plan.puppet && puppet) {
      const facts = { lab: plan.lab, tenant: input.tenant, node: input.node, octopus: tentacle?.facts() };
      await enrolInPuppet(node, plan.puppet, puppet, facts);
    }
    await tentacle?.finish();
  } catch (error) {
    throw new HoplabError(await explainByInstance(input.manifest, error));
  } finally {
    await chain.close();
  }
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
