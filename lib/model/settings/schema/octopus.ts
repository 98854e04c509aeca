import { omit, uniq } from 'es-toolkit';
import * as z from 'zod';
import { EVERYWHERE } from '../../../base/ip-ranges';
import { certificateSection } from './certificate';
import { flag, list, oneOf, section, set, text, type TextRule } from './fields';
import { oneLine } from './free-text';
import { tentacleSection } from './packages';
import { ipv4Range } from './ranges';
import { type Endpoint, endpoint, type ServerSchema, webAddress } from './servers';
import { secretSource, source } from './source';

const POLLING_PORT = 10943;
const MAX_NAME_LENGTH = 200;

const serverRange: TextRule = (typed) => {
  const range = ipv4Range(typed);
  if (typeof range !== 'string' || !range.startsWith('0.')) return range;
  return {
    message: range === EVERYWHERE ? 'This would open the proxy to everyone.' : 'No server is in 0.x.x.x.',
    mend: "List the Octopus server's own public addresses.",
  };
};

const name = text(oneLine(MAX_NAME_LENGTH));
const mode = oneOf(['polling', 'listening']).describe('Whether the Tentacle calls the server, or is called.');
const environments = set(name).describe('The Octopus environments that a node joins.');
const roles = set(name).describe("A node's roles, which Octopus also calls target tags.");

const octopusSection = section({
  url: text(webAddress({ anyPort: true })).describe("The server's https URL."),
  polling: endpoint(POLLING_PORT)
    .optional()
    .describe("Where polling Tentacles connect: host or host:port. The url's host if left out."),
  viaProxy: flag.prefault(false).describe("Whether hoplab calls the server from the proxy's address."),
  connectsFrom: list(text(serverRange))
    .prefault([])
    .describe("The server's public IPv4 ranges, from which it reaches listening Tentacles through squid."),
  apiKey: secretSource.prefault({ variable: 'OCTOPUS_API_KEY' }).describe('Where the API key is kept.'),
  ca: source.optional().describe('A private CA bundle for the url.'),
  space: name.prefault('Default').describe("The space's name or id."),
  environments: environments.prefault([]),
  roles: roles.prefault([]),
  mode: mode.prefault('polling'),
  installedBy: oneOf(['hoplab', 'puppet'])
    .prefault('hoplab')
    .describe('With puppet, hoplab only delivers the certificate and cleans up.'),
  waitForHealth: flag.prefault(false).describe("Whether a deploy waits for Octopus's health check."),
  clearStale: flag
    .prefault(true)
    .describe(
      'Whether enrolment removes a machine that an earlier host of this lab left under the same name.',
    ),
  tentacle: tentacleSection.prefault({}).describe('Where the Tentacle comes from.'),
  certificate: certificateSection.prefault({}).describe("The Tentacles' certificates."),
});

const nodeSection = section({
  mode: mode.optional(),
  environments: environments.optional(),
  roles: roles.optional(),
});

type OctopusSection = z.output<typeof octopusSection>;
export type OctopusSettings = Omit<OctopusSection, 'mode'> & { readonly polling: Endpoint };
/** A list is left out where the node takes the lab's, which `octopusSettingsOf` fills in. */
export type OctopusNode = Pick<OctopusSection, 'mode'> &
  Partial<Pick<OctopusSection, 'environments' | 'roles'>>;

export const hostOf = (url: string): string => new URL(url).hostname;

export const octopus = {
  section: octopusSection.optional().describe('Enrols the nodes in Octopus Deploy.'),
  node: z
    .union([flag, nodeSection])
    .prefault(true)
    .describe("false, or settings to lay over the lab's octopus section."),
  hosts: ({ url, polling, viaProxy }) => [
    { key: 'url', host: hostOf(url), viaProxy },
    { key: 'polling', host: polling?.host },
  ],
  toSettings: (lab): OctopusSettings => ({
    ...omit(lab, ['mode']),
    polling: lab.polling ?? { host: hostOf(lab.url), port: POLLING_PORT },
    connectsFrom: uniq(lab.connectsFrom),
  }),
  toNode: (lab, own): OctopusNode => ({ mode: lab.mode, ...(own !== true && own) }),
} satisfies ServerSchema<OctopusSection, true | z.output<typeof nodeSection>>;
