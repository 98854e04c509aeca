import type { Log } from '../../base/log';
import { Awx } from '../../clients/awx/api';
import type { Dial } from '../../clients/http/send';
import { OctopusSpace } from '../../clients/octopus/space';
import { puppetServers } from '../../clients/puppet/servers';
import type { Chain } from '../../clients/ssh/chain';
import { awxServer } from '../../lab/access/awx-route';
import { dialThrough } from '../../lab/access/dial';
import { inputsIn } from '../../lab/state/read';
import { INSTALLER } from '../../model/plan/names';
import { labNodeOf } from '../../model/plan/services';
import type { Plan, Server } from '../../model/plan/types';
import { isSwitchedOn, KEEP_VARIABLE } from '../../model/steps/switches';
import type { AwxOwner, Registration } from '../../model/stored/hook-inputs';
import { STATE_NAMES } from '../../model/stored/state-names';
import { awxCandidates } from './awx';
import { octopusCandidates } from './octopus';
import { certificateCandidates, puppetDbCandidates } from './puppet';
import type { States } from './recorded';
import { listOrNoteFailure } from './survey';
import type { Candidate, Failure, SweptSystem } from './types';

interface Context {
  readonly mark: string;
  readonly states: States;
  /** Left out if the lab has no Manifest. */
  readonly chain?: Chain;
  readonly failures: Failure[];
  readonly log: Log;
}

/** What Puppet, PuppetDB, Octopus and AWX hold under the lab's name or mark. */
export async function serverCandidates(
  plan: Plan,
  { mark, states, chain, failures, log }: Context,
): Promise<Candidate[]> {
  const { puppet, octopus, awx } = plan;
  const owner = { lab: plan.lab, dnsZone: plan.dnsZone, mark };
  const hooks = inputsIn<Registration>(states.lab, STATE_NAMES.nodeHooks);
  const dialTo = (server: Server): Dial | undefined => chain && dialThrough(chain, server);
  const lists: Promise<Candidate[]>[] = [];
  const add = (system: SweptSystem, server: Server, list: () => Promise<Candidate[]>): void => {
    // Such a server has no address outside the lab, and its records go with its node or its cluster.
    if ((labNodeOf(server) || server.via === INSTALLER) && !chain) return;
    lists.push(listOrNoteFailure(system, Promise.resolve().then(list), failures));
  };

  if (puppet) {
    const { access } = puppet;
    add('Puppet', access.server, () => certificateCandidates(puppetServers(access, dialTo), owner, hooks));
    if (access.puppetdb)
      add('PuppetDB', access.puppetdb, () => puppetDbCandidates(puppetServers(access, dialTo), owner, hooks));
  }
  if (octopus) {
    const { access } = octopus;
    add('Octopus', access.server, async () =>
      octopusCandidates(await OctopusSpace.open(access, dialTo(access.server)), owner, hooks),
    );
  }
  if (awx) {
    const recorded = inputsIn<AwxOwner>(states.cluster, STATE_NAMES.awxHooks).map(({ name }) => name);
    const keep = awx.keep || isSwitchedOn(KEEP_VARIABLE);
    const server = awxServer(awx);
    add('AWX', server, async () =>
      awxCandidates(await Awx.open(awx, dialTo(server)), owner, { recorded, keep }, log),
    );
  }
  return (await Promise.all(lists)).flat();
}
