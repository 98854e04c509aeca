import { createHash } from 'node:crypto';
import { commas } from '../../base/lists';
import { sortedEntries } from '../../base/records';
import { fields, optional, sourceShape, string } from '../../base/shape';
import type { PuppetNode, PuppetSettings } from '../settings/schema/puppet';
import { type Server, type ServerModel, serverShape } from './types';

export interface PuppetAccess extends Pick<PuppetSettings, 'ca' | 'cert' | 'key'> {
  readonly server: Server;
  readonly puppetdb?: Server;
}

export interface PuppetPlan extends Omit<PuppetSettings, keyof PuppetAccess | 'viaProxy' | 'facts'> {
  /**
   * The facts of every node, if there are any. As text, which Terraform hands to each node's step without walking
   * it. In a manifest of release 0.1.0, each node holds them itself.
   */
  readonly factsJson?: string;
  readonly access: PuppetAccess;
}

export function puppetFactsOf({ factsJson = '{}' }: PuppetPlan, node: PuppetNode): Record<string, string> {
  return { ...(JSON.parse(factsJson) as Record<string, string>), ...node.facts };
}

export const puppet: ServerModel<PuppetSettings, PuppetNode, PuppetPlan, { mark: string; instance: string }> =
  {
    proxyPort: 3129,
    plan: ({ server, puppetdb, ca, cert, key, facts, agent, clearStale }, { locate, downloadable }) => ({
      agent: downloadable(agent),
      clearStale,
      ...(Object.keys(facts).length > 0 && {
        factsJson: JSON.stringify(Object.fromEntries(sortedEntries(facts))),
      }),
      access: { server: locate(server), ...(puppetdb && { puppetdb: locate(puppetdb) }), ca, cert, key },
    }),
    endpoints: ({ server, puppetdb }) => ({ Puppet: server, PuppetDB: puppetdb }),
    links: ({ access }, nodes) => [{ server: access.server, isUsed: nodes.length > 0 }],
    download: ({ agent }) => agent,
    record: ({ server }, { role = '' }, { instance, mark }) => ({
      // The instance id is proof enough. The lab's mark is not used, since a certificate from 0.1.0 has it without the id.
      proof: { mark: instance, instance },
      // The role is written into the certificate, so a new one takes a new certificate. The mark is as 0.1.0 stored it.
      identity: { server: server.host, role, mark },
    }),
    shapes: {
      access: fields({
        server: serverShape,
        puppetdb: optional(serverShape),
        ca: sourceShape,
        cert: sourceShape,
        key: sourceShape,
      }),
      proof: { mark: string, instance: string },
    },
    watched: ({ agent, access, factsJson }, node, { literal }) => [
      ...literal([node, agent, access.server.port]),
      ...(factsJson ? [createHash('sha256').update(factsJson).digest('hex')] : []),
    ],
    summary: ({ server, puppetdb }) => [
      `${server.host}:${server.port}`,
      puppetdb && `PuppetDB ${puppetdb.host}:${puppetdb.port}`,
    ],
    describe: (_, { environment, role }) => commas(environment, role),
  };
