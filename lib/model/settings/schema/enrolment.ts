/** What the file says of the servers that nodes enrol in. The compiler asks for each of them in the other two tables. */
import { mapValues } from 'es-toolkit';
import type { z } from 'zod';
import { octopus } from './octopus';
import { puppet } from './puppet';
import type { NamedHost, ServerSchema } from './servers';

const TABLE = { puppet, octopus };

type Table = typeof TABLE;
/** A server's key in the file, in the Plan, on a host and in a destroy hook. */
export type ServerName = keyof Table;
export type NodeOf<N extends ServerName> = ReturnType<Table[N]['toNode']>;

export type ServerSections = { readonly [N in ServerName]?: z.output<Table[N]['section']> };
export type ServerSettings = { readonly [N in ServerName]?: ReturnType<Table[N]['toSettings']> };
/** Each is left out if the lab has no such section, or the node says `false`. */
export type NodeEnrolments = { readonly [N in ServerName]?: NodeOf<N> };

const column = <K extends 'section' | 'node'>(key: K): { [N in ServerName]: Table[N][K] } =>
  mapValues(TABLE, (schema) => schema[key]) as { [N in ServerName]: Table[N][K] };

export const serverSections = column('section');
export const nodeEnrolmentKeys = column('node');

function sectionsIn(file: ServerSections): { name: ServerName; schema: ServerSchema; section: object }[] {
  return (Object.keys(TABLE) as ServerName[]).flatMap((name) =>
    file[name] ? { name, schema: TABLE[name], section: file[name] } : [],
  );
}

export function namedHosts(file: ServerSections): (NamedHost & { name: ServerName })[] {
  return sectionsIn(file).flatMap(({ name, schema, section }) =>
    schema.hosts(section).map((host) => ({ name, ...host })),
  );
}

export function toServers(file: ServerSections): ServerSettings {
  return Object.fromEntries(
    sectionsIn(file).map(({ name, schema, section }) => [name, schema.toSettings(section)]),
  );
}

export function toEnrolments(
  node: Readonly<Record<ServerName, boolean | object>>,
  fqdn: string,
  file: ServerSections,
): NodeEnrolments {
  // A server cannot wait for itself to come up.
  const hosted = namedHosts(file).flatMap(({ name, host }) => (host === fqdn ? name : []));
  const joined = sectionsIn(file).filter(({ name }) => node[name] && !hosted.includes(name));
  return Object.fromEntries(
    joined.map(({ name, schema, section }) => [name, schema.toNode(section, node[name])]),
  );
}
