import type { Log } from '../../base/log';
import { get } from '../../base/records';
import { Awx } from '../../clients/awx/api';
import type { Chain } from '../../clients/ssh/chain';
import { awxServer } from '../../lab/access/awx-route';
import { dialThrough } from '../../lab/access/dial';
import type { Candidate, Failure } from '../../lab/findings/candidates';
import { inputsIn } from '../../lab/state/read';
import { endpointsOf, serversOf } from '../../model/enrolment';
import type { Server } from '../../model/enrolment/types';
import { INSTALLER } from '../../model/plan/names';
import { labNodeOf } from '../../model/plan/services';
import type { Plan } from '../../model/plan/types';
import { isSwitchedOn, KEEP_VARIABLE } from '../../model/steps/switches';
import type { AwxOwner, Registration } from '../../model/stored/hook-inputs';
import { STATE_NAMES } from '../../model/stored/state-names';
import { openServer } from '../enrol/servers';
import { awxCandidates } from './awx';
import type { States } from './recorded';
import { listOrNoteFailure } from './survey';

interface Context {
  readonly mark: string;
  readonly states: States;
  /** Left out if the lab has no Manifest. */
  readonly chain?: Chain;
  readonly failures: Failure[];
  readonly log: Log;
}

/** What the nodes' servers and AWX hold under the lab's name or mark. */
export async function serverCandidates(
  plan: Plan,
  { mark, states, chain, failures, log }: Context,
): Promise<Candidate[]> {
  const { awx } = plan;
  const owner = { lab: plan.lab, dnsZone: plan.dnsZone, mark };
  const hooks = inputsIn<Registration>(states.lab, STATE_NAMES.nodeHooks);
  const lists: Promise<Candidate[]>[] = [];
  const add = (system: string, server: Server, list: () => Promise<Candidate[]>): void => {
    // Such a server has no address outside the lab, and its records go with its node or its cluster.
    if ((labNodeOf(server) || server.via === INSTALLER) && !chain) return;
    lists.push(listOrNoteFailure(system, Promise.resolve().then(list), failures));
  };

  for (const { name, part } of serversOf(plan)) {
    const own = hooks.filter(({ service }) => service === name);
    for (const server of endpointsOf(name, part.access))
      add(server.title, server, () =>
        get(openServer(name, part.access, chain).endpoints, server.title).list(owner, own),
      );
  }
  if (awx) {
    const recorded = inputsIn<AwxOwner>(states.cluster, STATE_NAMES.awxHooks).map(({ name }) => name);
    const keep = awx.keep || isSwitchedOn(KEEP_VARIABLE);
    const server = awxServer(awx);
    add('AWX', server, async () =>
      awxCandidates(await Awx.open(awx, dialThrough(chain, server)), owner, { recorded, keep }, log),
    );
  }
  return (await Promise.all(lists)).flat();
}
