import { PuppetCa } from '../../../../../lib/clients/puppet/ca';
import { PuppetDb } from '../../../../../lib/clients/puppet/puppetdb';
import {
  certificateCandidates,
  puppetDbCandidates,
} from '../../../../../lib/operations/enrol/puppet/candidates';
import { serveHttps } from '../../../../support/https';

const OWNER = { lab: 'dev', dnsZone: 'dev.lab', mark: 'hoplab:1:us-east-1:dev' };
const EXTENSIONS = {
  'recorded.dev.lab': [OWNER.mark, 'i-1'],
  'replaced.dev.lab': [OWNER.mark, 'i-0'],
  'theirs.dev.lab': ['hoplab:2:us-east-1:dev'],
  'plain.dev.lab': [],
  'web.dev--a.lab': [`${OWNER.mark}--a`],
};
const HOOKS = ['recorded.dev.lab', 'replaced.dev.lab'].map((name) => ({
  service: 'puppet',
  name,
  instance: 'i-1',
}));
const statusOf = (name) => ({ name, state: 'signed', fingerprints: { SHA256: 'AB' } });
let local, servers;

/** A stand-in for the CA and PuppetDB. Its certificates hold only their extensions. */
function answer({ url }, response) {
  const [route, name] = url.split('?')[0].split('/').slice(3);
  const json = (body) => response.end(JSON.stringify(body));
  if (route === 'certificate_statuses') return json(Object.keys(EXTENSIONS).map(statusOf));
  if (name === 'inventory')
    return json(['recorded', 'theirs', 'gone'].map((host) => ({ certname: `${host}.dev.lab` })));
  if (route === 'certificate_status')
    return name in EXTENSIONS ? json(statusOf(name)) : response.writeHead(404).end();
  const der = (EXTENSIONS[name] ?? [])
    .map((text) => `\x0c${String.fromCharCode(text.length)}${text}`)
    .join('');
  response.end(`-----BEGIN CERTIFICATE-----\n${btoa(der)}\n-----END CERTIFICATE-----`);
}

beforeAll(async () => {
  local = await serveHttps(answer);
  const options = { url: `https://127.0.0.1:${local.port}`, tls: { ca: local.ca } };
  servers = { ca: new PuppetCa(options), puppetdb: new PuppetDb(options) };
});
afterAll(() => local.server.close());

const statuses = (things) => things.map(({ id, status }) => `${id} ${status}`);

test("tells the lab's certificates from a namesake's, an instance's and unmarked ones", async () => {
  expect(statuses(await certificateCandidates(servers, OWNER, HOOKS))).toEqual([
    'recorded.dev.lab recorded',
    'replaced.dev.lab stray',
    'theirs.dev.lab namesake',
    'plain.dev.lab unmarked',
  ]);
});

test("finds a node whose certificate is gone, and leaves one whose name is now another lab's", async () => {
  expect(statuses(await puppetDbCandidates(servers, OWNER, HOOKS))).toEqual([
    'recorded.dev.lab recorded',
    'gone.dev.lab stray',
  ]);
});

test('a lab with an id still knows its certificates from 0.1.0, and no other lab knows those with its id', async () => {
  EXTENSIONS['new.dev.lab'] = [`${OWNER.mark}:0123456789ab`];
  const found = async (id) => {
    const things = await certificateCandidates(servers, { ...OWNER, mark: `${OWNER.mark}:${id}` }, HOOKS);
    return things.map(({ id, status, hasId }) => `${id} ${status}${hasId ? ' by its id' : ''}`);
  };
  const [ours, theirs] = [await found('0123456789ab'), await found('ffffffffffff')];
  delete EXTENSIONS['new.dev.lab'];
  expect(ours).toEqual(expect.arrayContaining(['recorded.dev.lab recorded', 'new.dev.lab stray by its id']));
  expect(theirs).toContain('new.dev.lab namesake');
});
