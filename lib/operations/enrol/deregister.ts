import { HoplabError, messageOf } from '../../base/errors';
import type { Source } from '../../base/sources';
import type { Dial } from '../../clients/http/send';
import { deregisterOctopus } from '../../clients/octopus/machines';
import { OctopusSpace } from '../../clients/octopus/space';
import { deregisterPuppet, puppetServers } from '../../clients/puppet/servers';
import type { Chain } from '../../clients/ssh/chain';
import { quote } from '../../clients/ssh/shell';
import { admitted } from '../../lab/access/admission';
import { dialThrough } from '../../lab/access/dial';
import { withLiveAddresses } from '../../lab/access/live-addresses';
import { operatorChain } from '../../lab/access/routes';
import { duringApply, readLab } from '../../lab/state/lab';
import type { Server } from '../../model/plan/types';
import type { Endpoint } from '../../model/settings/types';
import { SKIP_VARIABLE, skipsServers } from '../../model/steps/switches';
import type { Registration } from '../../model/stored/hook-inputs';

/** The destroy hook. Returns the line to show. */
export async function deregister(registration: Registration): Promise<string> {
  if (skipsServers()) {
    const where = needsLab(registration) ? ', on a machine that reaches the server directly' : '';
    return `LEFT BEHIND in ${registration.service}: ${registration.name}. To remove it${where}: ${manualCommand(registration)}`;
  }
  try {
    return await withWayTo(registration, (chain) => remove(registration, chain));
  } catch (error) {
    throw new HoplabError(
      `${registration.name} was not deregistered. ${messageOf(error)}\n` +
        '  Its host and its entry in state are kept, so run the same command again.\n' +
        `  If the server or the space is gone for good, set ${SKIP_VARIABLE}=1.`,
    );
  }
}

/** Calls a hook's server with its credentials, and changes nothing. */
export function tryServer(registration: Registration): Promise<void> {
  return withWayTo(registration, async (chain) => {
    const dial = (server: Server): Dial | undefined => chain && dialThrough(chain, server);
    if (registration.service === 'octopus') {
      await OctopusSpace.open(registration.access, dial(registration.access.server));
      return;
    }
    const { ca, puppetdb } = puppetServers(registration.access, dial);
    await Promise.all([ca.find(registration.name), puppetdb?.probe()]);
  });
}

function needsLab({ access }: Registration): boolean {
  return [access.server, 'puppetdb' in access ? access.puppetdb : undefined].some((server) => server?.via);
}

async function withWayTo<T>(registration: Registration, work: (chain?: Chain) => Promise<T>): Promise<T> {
  if (!needsLab(registration)) return work();
  const lab = await withLiveAddresses(await duringApply(() => readLab(registration.lab)));
  return admitted(lab, async () => {
    const chain = operatorChain(lab);
    return work(chain).finally(() => chain.close());
  });
}

async function remove(registration: Registration, chain: Chain | undefined): Promise<string> {
  if (registration.service === 'puppet') {
    const servers = puppetServers(registration.access, (server) => chain && dialThrough(chain, server));
    return deregisterPuppet(servers, registration.name, [registration.mark, registration.instance]);
  }
  const space = await OctopusSpace.open(
    registration.access,
    chain && dialThrough(chain, registration.access.server),
  );
  return deregisterOctopus(space, registration.name, registration.thumbprint);
}

function manualCommand(registration: Registration): string {
  const at = (server?: Endpoint): string | undefined => server && `${server.host}:${server.port}`;
  const word = (text: string): string => (/^[\w.:/-]+$/.test(text) ? text : quote(text));
  const { name, service, access } = registration;
  const [options, sources]: [Record<string, string | undefined>, Record<string, Source | undefined>] =
    service === 'puppet'
      ? [
          { server: at(access.server), puppetdb: at(access.puppetdb), mark: registration.instance },
          { PUPPET_CA: access.ca, PUPPET_CERT: access.cert, PUPPET_KEY: access.key },
        ]
      : [
          { url: access.url, space: access.space, thumbprint: registration.thumbprint },
          { OCTOPUS_API_KEY: access.apiKey, OCTOPUS_CA: access.ca },
        ];
  const variables = Object.entries(sources).flatMap(([variable, source]) => {
    if (source === undefined) return [];
    if ('file' in source) return [`${variable}="$(cat <${word(source.file)})"`];
    return source.variable === variable ? [] : [`${variable}="$${source.variable}"`];
  });
  const flags = Object.entries({ name, ...options }).flatMap(([flag, value]) =>
    value ? [`--${flag} ${word(value)}`] : [],
  );
  return [...variables, 'npx hoplab deregister', service, ...flags].join(' ');
}
