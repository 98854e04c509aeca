import { omit, pick } from 'es-toolkit';
import * as z from 'zod';
import { byName, flag, matching, section, text, type TextRule } from './fields';
import { freeText } from './free-text';
import { agentSection } from './packages';
import { endpoint, type ServerSchema } from './servers';
import { source } from './source';

const environmentName = matching(
  /^[a-z0-9_]+$/,
  'Not the name of a Puppet environment.',
  'Use lower-case letters, digits and "_".',
);

const roleName = matching(
  /^[A-Za-z0-9][\w:./-]{0,254}$/,
  'Not the name of a role.',
  'Use up to 255 letters, digits and "_:./-", such as role::web.',
);

const factName: TextRule = (typed) => {
  if (typed.startsWith('hoplab')) {
    return { message: 'Facts that start with "hoplab" are reserved.', mend: 'Use another name.' };
  }
  if (/^[a-z][a-z0-9_]*$/.test(typed)) return typed;
  return {
    message: 'Not the name of a fact.',
    mend: 'Use lower-case letters, digits and "_", starting with a letter.',
  };
};

const environment = text(environmentName).describe('The Puppet environment.');
const role = text(roleName).optional().describe("The pp_role in the node's certificate.");
const facts = byName(factName, text(freeText)).prefault({}).describe('External facts, by name.');

const puppetSection = section({
  server: endpoint(8140).describe('The Puppet server and CA: host or host:port.'),
  puppetdb: endpoint(8081).optional().describe('PuppetDB, where nodes are deactivated: host or host:port.'),
  viaProxy: flag.prefault(false).describe("Whether hoplab calls the servers from the proxy's address."),
  ca: source.prefault({ variable: 'PUPPET_CA' }).describe("The CA's certificates."),
  cert: source
    .prefault({ variable: 'PUPPET_CERT' })
    .describe('The certificate with which hoplab calls the CA.'),
  key: source.prefault({ variable: 'PUPPET_KEY' }).describe("That certificate's private key."),
  environment: environment.prefault('production'),
  role,
  facts,
  agent: agentSection.prefault({}).describe('Where the agent comes from.'),
  clearStale: flag
    .prefault(true)
    .describe(
      'Whether enrolment removes a record that an earlier host of this lab left under the same name.',
    ),
});

const nodeSection = section({ environment: environment.optional(), role, facts });

type PuppetSection = z.output<typeof puppetSection>;
export type PuppetSettings = Omit<PuppetSection, 'environment' | 'role'>;
/** `facts` are only the node's, and `puppetFactsOf` adds the lab's. */
export type PuppetNode = Pick<PuppetSection, 'environment' | 'role' | 'facts'>;

export const puppet = {
  section: puppetSection.optional().describe('Enrols the nodes in Puppet.'),
  node: z
    .union([flag, nodeSection])
    .prefault(true)
    .describe("false, or settings to lay over the lab's puppet section."),
  hosts: ({ server, puppetdb, viaProxy }) => [
    { key: 'server', host: server.host, viaProxy },
    { key: 'puppetdb', host: puppetdb?.host, isRunnerOnly: true },
  ],
  toSettings: (lab): PuppetSettings => omit(lab, ['environment', 'role']),
  toNode: (lab, own): PuppetNode => ({
    ...pick(lab, ['environment', 'role']),
    ...(own === true ? { facts: {} } : own),
  }),
} satisfies ServerSchema<PuppetSection, true | z.output<typeof nodeSection>>;
