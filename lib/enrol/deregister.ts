import { dialThrough } from '../access/dial';
import { routeTo } from '../access/routes';
import { HoplabError, messageOf } from '../errors';
import { readLabDuringApply } from '../manifest/state';
import { deregisterOctopus } from '../octopus/machines';
import { OctopusSpace } from '../octopus/space';
import type { OctopusAccess, PuppetAccess } from '../plan/types';
import { deregisterPuppet, puppetServers } from '../puppet/servers';
import { quote } from '../ssh/shell';
import { Tunnel } from '../ssh/tunnel';

/** What a destroy hook keeps in state. It holds no secret, and later releases must go on reading it. */
export type Registration = { readonly lab: string; readonly name: string } & (
  | { readonly service: 'puppet'; readonly access: PuppetAccess; readonly mark: string }
  | { readonly service: 'octopus'; readonly access: OctopusAccess; readonly thumbprint: string }
);

export const REGISTRATION_VARIABLE = 'HOPLAB_REGISTRATION';
const SKIP_VARIABLE = 'HOPLAB_SKIP_DEREGISTER';

/** The destroy hook. Returns the line to show. */
export async function deregister(registration: Registration): Promise<string> {
  if (/^(1|true|yes)$/i.test(process.env[SKIP_VARIABLE] ?? '')) {
    return `LEFT BEHIND in ${registration.service}: ${registration.name}. To remove it: ${manualCommand(registration)}`;
  }
  const { access } = registration;
  const needsLab = [access.server, 'puppetdb' in access ? access.puppetdb : undefined].some(
    (server) => server?.via,
  );
  let tunnel: Tunnel | undefined;
  try {
    const lab = needsLab ? await readLabDuringApply(registration.lab) : undefined;
    tunnel = lab && new Tunnel((id) => routeTo(lab, id, 'operator'));
    return await remove(registration, tunnel);
  } catch (error) {
    throw new HoplabError(
      `${registration.name} was not deregistered. ${messageOf(error)}\n` +
        `  Its host and its entry in state are kept, so run the same command again. ${SKIP_VARIABLE}=1 goes on without this.`,
    );
  } finally {
    await tunnel?.close();
  }
}

async function remove(registration: Registration, tunnel: Tunnel | undefined): Promise<string> {
  if (registration.service === 'puppet') {
    const servers = puppetServers(registration.access, (server) => tunnel && dialThrough(tunnel, server));
    return deregisterPuppet(servers, registration.name, registration.mark);
  }
  const space = await OctopusSpace.open(
    registration.access,
    tunnel && dialThrough(tunnel, registration.access.server),
  );
  return deregisterOctopus(space, registration.name, registration.thumbprint);
}

function manualCommand(registration: Registration): string {
  const at = (server?: { host: string; port: number }): string | undefined =>
    server && `${server.host}:${server.port}`;
  const options =
    registration.service === 'puppet'
      ? {
          server: at(registration.access.server),
          puppetdb: at(registration.access.puppetdb),
          mark: registration.mark,
        }
      : {
          url: registration.access.url,
          space: registration.access.space,
          thumbprint: registration.thumbprint,
        };
  const flags = Object.entries({ name: registration.name, ...options }).flatMap(([flag, value]) =>
    value === undefined ? [] : [`--${flag} ${/^[\w.:/-]+$/.test(value) ? value : quote(value)}`],
  );
  return `npx hoplab deregister ${registration.service} ${flags.join(' ')}`;
}
