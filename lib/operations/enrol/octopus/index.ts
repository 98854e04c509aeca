import { once } from 'es-toolkit';
import { deregisterOctopus } from '../../../clients/octopus/machines';
import { octopusApi, OctopusSpace } from '../../../clients/octopus/space';
import { systemOf } from '../../../hosts/systems';
import { judged, type Verdict } from '../../../lab/findings';
import { deregisterCommand } from '../manual-command';
import type { EnrolmentServer, NodeUnderCheck } from '../types';
import { octopusCandidates } from './candidates';
import { beginOctopus } from './enrol';

export const octopus: EnrolmentServer<'octopus'> = {
  open(access, dialTo) {
    const api = octopusApi(access, dialTo(access.server));
    const space = once(() => OctopusSpace.find(api, access.space));
    return {
      endpoints: {
        Octopus: {
          async check(_, { environments = [] } = {}) {
            const found = await space();
            if (environments.length > 0) await found.environmentIds(environments);
          },
          list: async (owner, hooks) => octopusCandidates(await space(), owner, hooks),
        },
      },
      async recordFault(fqdn) {
        const machines = await (await space()).findByName('machines', fqdn);
        return machines.length > 0 ? undefined : `Octopus has no machine named ${fqdn}`;
      },
      deregister: async ({ name, thumbprint }) => deregisterOctopus(await space(), name, thumbprint),
    };
  },
  beginEnrolment: beginOctopus,
  nodeChecks: (node, { polling, installedBy, waitForHealth }, { mode }) => ({
    ...(mode === 'polling' && { 'octopus server': node.reaches(polling) }),
    // Otherwise the user's Puppet code registers it, in any later run.
    ...((installedBy === 'hoplab' || waitForHealth) && { 'octopus machine': node.hasRecord }),
    // The user's Puppet code may give its instance any name.
    ...(installedBy === 'hoplab' && { tentacle: () => tentacleRuns(node) }),
  }),
  manualCommand: ({ name, thumbprint, access: { url, space, apiKey, ca } }) =>
    deregisterCommand(
      'octopus',
      { name, url, space, thumbprint },
      { OCTOPUS_API_KEY: apiKey, OCTOPUS_CA: ca },
    ),
};

async function tentacleRuns({ host, connection }: NodeUnderCheck): Promise<Verdict> {
  const failure = await systemOf(host).tentacleFailure(connection);
  return judged(failure, `mend what its log shows, then run ${systemOf(host).tentacleStart} on ${host.id}`);
}
