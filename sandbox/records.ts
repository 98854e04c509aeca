// `hoplab sandbox records`. It runs as the operator, whose network and credentials reach the servers.
import { readPem } from '../lib/base/sources';
import { ApiClient } from '../lib/clients/http/client';

interface Records {
  readonly puppet: readonly { name: string; state: string; fingerprint: string }[];
  readonly puppetdb: readonly { name: string }[];
  readonly octopus: readonly { name: string; space: string; health: string; thumbprint: string }[];
}

/** The servers' own certificates, and the one that hoplab calls them with. */
const OWN_NAMES = /^(hoplab|.*\.example\.com)$/;

function client(url: string, options: object): ApiClient {
  return new ApiClient({
    name: "the sandbox's server",
    url,
    ifRefused: 'start the sandbox again',
    ...options,
  });
}

async function readOctopus(): Promise<Records['octopus']> {
  const api = client('https://octopus.example.com', {
    headers: { 'x-octopus-apikey': process.env.OCTOPUS_API_KEY },
  });
  const records: Records['octopus'][number][] = [];
  for (const space of await api.json<{ Id: string; Name: string }[]>('GET', '/api/spaces/all')) {
    type Machine = { Name: string; HealthStatus: string; Endpoint: { Thumbprint: string } };
    for (const { Name, HealthStatus, Endpoint } of await api.json<Machine[]>(
      'GET',
      `/api/${space.Id}/machines/all`,
    )) {
      records.push({ name: Name, space: space.Name, health: HealthStatus, thumbprint: Endpoint.Thumbprint });
    }
  }
  return records;
}

async function readRecords(): Promise<Records> {
  const pem = (variable: string): string => readPem({ variable }, variable);
  const tls = { ca: pem('PUPPET_CA'), cert: pem('PUPPET_CERT'), key: pem('PUPPET_KEY') };
  const [statuses, nodes, octopus] = await Promise.all([
    client('https://puppet.example.com:8140', { tls }).json<Records['puppet']>(
      'GET',
      '/puppet-ca/v1/certificate_statuses/all',
    ),
    client('https://puppetdb.example.com:8081', { tls }).json<{ certname: string }[]>(
      'GET',
      '/pdb/query/v4/nodes',
    ),
    readOctopus(),
  ]);
  return {
    puppet: statuses
      .filter(({ name }) => !OWN_NAMES.test(name))
      .map(({ name, state, fingerprint }) => ({ name, state, fingerprint })),
    puppetdb: nodes.map(({ certname }) => ({ name: certname })),
    octopus,
  };
}

function format({ puppet, puppetdb, octopus }: Records): string {
  const section = (title: string, lines: readonly string[]): string =>
    [title, ...(lines.length > 0 ? lines : ['nothing'])].join('\n  ');
  return [
    section(
      'Puppet CA',
      puppet.map(({ name, state }) => `${name}: ${state}`),
    ),
    section(
      'PuppetDB',
      puppetdb.map(({ name }) => `${name}: active`),
    ),
    section(
      'Octopus (stand-in)',
      octopus.map(({ name, space, health }) => `${name}: ${health}, in ${space}`),
    ),
  ].join('\n');
}

export async function main({ json }: { json?: boolean }): Promise<void> {
  const records = await readRecords();
  console.log(json ? JSON.stringify(records, null, 2) : format(records));
}
