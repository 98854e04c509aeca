import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { EC2 } from '@aws-sdk/client-ec2';
import { itemsOf } from '../../../../lib/clients/aws/listing';
import { Awx } from '../../../../lib/clients/awx/api';
import { openKubernetes } from '../../../../lib/clients/kubernetes/api';
import { deregisterOctopus } from '../../../../lib/clients/octopus/machines';
import { OctopusSpace } from '../../../../lib/clients/octopus/space';
import { PuppetCa } from '../../../../lib/clients/puppet/ca';
import { PuppetDb } from '../../../../lib/clients/puppet/puppetdb';
import { deregisterPuppet } from '../../../../lib/clients/puppet/servers';
import { deleteObject } from '../../../../lib/operations/container-groups/awx/deletion';
import { scratchFolder } from '../../../support/folders';
import { serveHttps } from '../../../support/https';

// A proxy answers some requests in the server's place. The others get stand-in answers, in which nothing is ever deleted.

const folder = scratchFolder();
const HTML = '<!DOCTYPE html><html><body>Please sign in</body></html>';
const FAKES = [200, 404].flatMap((status) => [HTML, '', '{}'].map((body) => [status, body]));
const NOT_DONE = /Something other than|still (lists|holds)|not the Kubernetes API's|failed (GET|POST)/;
let local, url, isIntercepted, fake, isEndless;

function genuine({ method, url }) {
  if (url.includes('certificate_status')) return { state: 'signed', fingerprints: { SHA256: 'AB' } };
  if (url.includes('/certificate/')) return local.ca;
  if (url.startsWith('/pdb'))
    return method === 'POST' ? { uuid: '1' } : { certname: 'web1', deactivated: null };
  if (url.endsWith('/me/')) return { results: [{ id: 1, is_superuser: true }] };
  if (url.includes('/v2/')) return { results: [{ id: 7, name: 'web1' }], next: isEndless ? 'more' : null };
  const Items = [{ Id: 'Id-1', Name: 'web1', IsDefault: true, Thumbprint: 'AB' }];
  return { Items, Links: isEndless ? { 'Page.Next': 'more' } : {} };
}

beforeAll(async () => {
  local = await serveHttps((request, response) => {
    const [status, body] = isIntercepted(request) ? fake : [200, genuine(request)];
    response.writeHead(status).end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  url = `https://127.0.0.1:${local.port}`;
  const KUBECONFIG = join(folder, 'kubeconfig');
  const kubeconfig = {
    clusters: [{ name: 'one', cluster: { server: url, 'certificate-authority-data': btoa(local.ca) } }],
    users: [{ name: 'one', user: { token: 'kube-0123456789' } }],
    contexts: [{ name: 'one', context: { cluster: 'one', user: 'one' } }],
  };
  writeFileSync(KUBECONFIG, JSON.stringify(kubeconfig));
  Object.assign(process.env, { KUBECONFIG, TEST_KEY: 'API-0123456789', TEST_CA: local.ca });
});
beforeEach(() => void ([isIntercepted, isEndless] = [() => false, false]));
afterAll(() => local.server.close());

const access = () => ({
  url,
  apiKey: { variable: 'TEST_KEY' },
  token: { variable: 'TEST_KEY' },
  ca: { variable: 'TEST_CA' },
});
const options = () => ({ url, tls: { ca: local.ca } });
const everything = () => true;
const writes = ({ method }) => method !== 'GET';
const fromCa = () => deregisterPuppet({ ca: new PuppetCa(options()) }, 'web1', []);

describe.each([
  ['the Puppet CA, for every request', everything, fromCa],
  ['the Puppet CA, for writes', writes, fromCa],
  [
    'the Puppet CA, for certificates',
    ({ url }) => url.includes('/certificate/'),
    () => deregisterPuppet({ ca: new PuppetCa(options()) }, 'web1', ['mark']),
  ],
  ['PuppetDB, for every request', everything, () => new PuppetDb(options()).deactivate('web1')],
  [
    'Octopus, for writes',
    writes,
    async () => deregisterOctopus(await OctopusSpace.open(access()), 'web1', 'AB'),
  ],
  [
    'AWX, for writes',
    writes,
    async () =>
      deleteObject(
        await Awx.open(access()),
        { label: 'credential', collection: 'credentials' },
        { id: 7, name: 'web1' },
        () => {},
      ),
  ],
  [
    'Kubernetes, for every request',
    everything,
    async () => (await openKubernetes('one'))('DELETE', '/api/v1/namespaces/a'),
  ],
])('a proxy in front of %s', (_server, intercepts, remove) => {
  test.each(FAKES)('does not pass for a deletion with %i %j', async (...answer) => {
    [isIntercepted, fake] = [intercepts, answer];
    await expect(remove()).rejects.toThrow(NOT_DONE);
  });
});

test("only PuppetDB's own 404 means that a node is unknown", async () => {
  isIntercepted = ({ method }) => method === 'GET';
  fake = [404, HTML];
  await expect(new PuppetDb(options()).deactivate('web1')).rejects.toThrow(NOT_DONE);
  fake = [404, { error: 'No information is known about node web1' }];
  await expect(new PuppetDb(options()).deactivate('web1')).resolves.toBeUndefined();
});

const endlessEc2 = () =>
  Object.assign(new EC2({ region: 'us-east-1' }), { send: async () => ({ NextToken: 'more' }) });

test.each([
  ['Octopus', () => OctopusSpace.open(access())],
  ['AWX', async () => (await Awx.open(access())).list('hosts/')],
  ['AWS', () => itemsOf(endlessEc2().paginateDescribeVpcs(), (page) => page.Vpcs)],
])('a listing from %s that never ends is given up', async (_server, list) => {
  isEndless = true;
  await expect(list()).rejects.toThrow(/did not end after 1000 pages/);
});
