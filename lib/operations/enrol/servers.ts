import type { Chain } from '../../clients/ssh/chain';
import { dialThrough } from '../../lab/access/dial';
import type { AnyAccess } from '../../model/enrolment';
import type { ServerName } from '../../model/settings/types';
import { octopus } from './octopus';
import { puppet } from './puppet';
import type { EnrolmentServer, Session } from './types';

const TABLE: { [N in ServerName]: EnrolmentServer<N> } = { puppet, octopus };

/** For code that hands each server only what is kept under its own name. */
export const SERVERS = TABLE as Record<ServerName, EnrolmentServer>;

/** With no chain, only an endpoint that has no `via` may be called. */
export function openServer(name: ServerName, access: AnyAccess, chain?: Chain): Session {
  return SERVERS[name].open(access, (server) => dialThrough(chain, server));
}
