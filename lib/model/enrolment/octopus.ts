import { omit, uniq } from 'es-toolkit';
import { commas } from '../../base/lists';
import { fields, optional, sourceShape, string } from '../../base/shape';
import type { OctopusNode, OctopusSettings } from '../settings/schema/octopus';
import { type Server, type ServerModel, serverShape } from './types';

export const TENTACLE_PORT = 10933;

export interface OctopusAccess extends Pick<OctopusSettings, 'url' | 'apiKey' | 'ca' | 'space'> {
  readonly server: Server;
}

/** A manifest of release 0.1.0 has the two lists only on each node. */
export interface OctopusPlan
  extends
    Omit<OctopusSettings, keyof OctopusAccess | 'viaProxy' | keyof OctopusNode>,
    Omit<OctopusNode, 'mode'> {
  readonly access: OctopusAccess;
  readonly polling: Server;
}

export function octopusSettingsOf(lab: OctopusPlan, node: OctopusNode): Required<OctopusNode> {
  return {
    mode: node.mode,
    environments: node.environments ?? lab.environments ?? [],
    roles: node.roles ?? lab.roles ?? [],
  };
}

export const octopus: ServerModel<OctopusSettings, OctopusNode, OctopusPlan, { thumbprint: string }> = {
  proxyPort: 3130,
  plan: ({ url, polling, apiKey, ca, space, ...rest }, { locate, downloadable }) => ({
    ...omit(rest, ['viaProxy']),
    tentacle: downloadable(rest.tentacle),
    polling: locate(polling),
    access: { url, server: locate(url), apiKey, ...(ca && { ca }), space },
  }),
  endpoints: ({ server }) => ({ Octopus: server }),
  links: ({ access: { server }, polling, installedBy, connectsFrom }, nodes) => [
    { server: polling, isUsed: nodes.some(({ mode }) => mode === 'polling') },
    // The user's own code registers from the node, and so calls the API.
    { server, isUsed: installedBy === 'puppet' && nodes.length > 0 },
    {
      server,
      isUsed: nodes.some(({ mode }) => mode === 'listening'),
      callsIn: { port: TENTACLE_PORT, from: connectsFrom },
    },
  ],
  download: ({ installedBy, tentacle }) => (installedBy === 'hoplab' ? tentacle : undefined),
  expects: (part, nodes) => ({
    environments:
      part.installedBy === 'hoplab'
        ? uniq(nodes.flatMap((node) => octopusSettingsOf(part, node).environments))
        : [],
  }),
  record: ({ url, space }, _, { thumbprint }) => ({
    proof: { thumbprint: thumbprint() },
    identity: { url, space },
  }),
  shapes: {
    access: fields({ url: string, server: serverShape, apiKey: sourceShape, ca: optional(sourceShape) }),
    proof: { thumbprint: string },
    part: { polling: serverShape },
  },
  watched: ({ tentacle, polling, installedBy }, { mode, environments, roles }, { literal, shared }) => [
    {
      mode,
      environments: literal(environments) ?? shared('environments'),
      roles: literal(roles) ?? shared('roles'),
    },
    ...literal([tentacle, polling.host, polling.port, installedBy]),
  ],
  summary: ({ url, space, installedBy }) => [url, `space ${space}`, `Tentacles installed by ${installedBy}`],
  describe: (part, node) => {
    const { mode, environments, roles } = octopusSettingsOf(part, node);
    return [mode, commas(...environments), commas(...roles)].filter(Boolean).join('; ');
  },
};
