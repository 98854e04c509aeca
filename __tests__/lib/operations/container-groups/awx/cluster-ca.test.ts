import { checkAwx } from '../../../../../lib/operations/container-groups/awx/steps';
import { AWX_TOKEN } from '../../../../../sandbox/logins';
import { freePort } from '../../../../../sandbox/loopback/sshd';
import { startLocalAwx } from '../../../../sandbox/awx/support';
import { scratchFolder } from '../../../../support/folders';
import { localCertificate, serveHttps } from '../../../../support/https';
import { labOf } from '../../../../support/plans';
import { writeState } from '../../../lab/access/support';

const home = scratchFolder();
const headers = [];
let awx, api;

beforeAll(async () => {
  awx = await startLocalAwx();
  api = await serveHttps(
    (request, response) => (headers.push(request.headers), response.writeHead(401).end()),
  );
  Object.assign(process.env, { HOPLAB_HOME: home, AWX_TOKEN, AWX_CA: awx.ca, API_CA: api.ca });
});
afterAll(() => (api.server.close(), awx.server.close()));

/** The token's Secret has a CA that did not sign the API's certificate. */
function check(settings = {}, port = api.port) {
  const access = { url: awx.url, token: { variable: 'AWX_TOKEN' }, ca: { variable: 'AWX_CA' } };
  const lab = labOf({ awx: { url: 'https://awx.example.com', ...settings } });
  lab.manifest.plan.cluster.api = `https://127.0.0.1:${port}`;
  writeState(home, lab);
  return checkAwx({ lab: 'dev', tenant: 'org1', access, token: 'SECRET', ca: localCertificate().cert });
}

test('a CA that would fail every job stops the deploy, and awx.clusterCa mends that', async () => {
  await expect(check()).rejects.toThrow(/would not trust the cluster's API[^]*awx\.clusterCa/);
  await check({ clusterCa: { variable: 'API_CA' } });
  expect(headers).toEqual([expect.not.objectContaining({ authorization: expect.anything() })]);
});

test('an API that does not answer here, or that AWX calls by another address, is not judged', async () => {
  await expect(check({}, await freePort())).resolves.toBeUndefined();
  await expect(check({ clusterUrl: `https://localhost:${api.port}` })).resolves.toBeUndefined();
});
