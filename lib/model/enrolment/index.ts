/** The servers that nodes enrol in, as pure data. Hooks load this table, so it is apart from the schema's. */
import type { NodeEnrolments, NodeOf, ServerName } from '../settings/types';
import { octopus } from './octopus';
import { puppet } from './puppet';
import type { Access, Server, ServerModel } from './types';

/** Nodes enrol in this order. */
const TABLE = { puppet, octopus } satisfies Record<ServerName, unknown>;

export type PartOf<N extends ServerName> = ReturnType<(typeof TABLE)[N]['plan']>;
export type ProofOf<N extends ServerName> = ReturnType<(typeof TABLE)[N]['record']>['proof'];
export type AnyAccess = PartOf<ServerName>['access'];
export type ServerParts = { readonly [N in ServerName]?: PartOf<N> };

type AnyNode = NodeOf<ServerName>;
type AnyModel = ServerModel<object, object, { readonly access: Access }, object>;

/** For code that hands each server only what is kept under its own name. */
export const SERVER_MODELS = TABLE as Record<ServerName, AnyModel>;
export const SERVER_NAMES = Object.keys(TABLE) as ServerName[];

export interface LabServer {
  readonly name: ServerName;
  readonly model: AnyModel;
  readonly part: PartOf<ServerName>;
}

export function serversOf(plan: ServerParts): LabServer[] {
  return SERVER_NAMES.flatMap((name) =>
    plan[name] ? { name, model: SERVER_MODELS[name], part: plan[name] } : [],
  );
}

/** The servers that some of these hosts enrol in, each with the settings of those hosts. */
export function serversUsedBy(
  plan: ServerParts,
  hosts: readonly NodeEnrolments[],
): (LabServer & { nodes: AnyNode[] })[] {
  return serversOf(plan)
    .map((server) => ({ ...server, nodes: hosts.flatMap((host) => host[server.name] ?? []) }))
    .filter(({ nodes }) => nodes.length > 0);
}

export function enrolmentsOf(plan: ServerParts, host: NodeEnrolments): (LabServer & { node: AnyNode })[] {
  return serversOf(plan).flatMap((server) => {
    const node = host[server.name];
    return node ? { ...server, node } : [];
  });
}

export const isEnrolled = (host: NodeEnrolments): boolean => SERVER_NAMES.some((name) => host[name]);

export function endpointsOf(name: ServerName, access: Access): (Server & { readonly title: string })[] {
  return Object.entries(SERVER_MODELS[name].endpoints(access)).flatMap(([title, server]) =>
    server ? { ...server, title } : [],
  );
}

export function runnerEndpoints(plan: ServerParts): Server[] {
  return serversOf(plan).flatMap(({ name, part }) => endpointsOf(name, part.access));
}
