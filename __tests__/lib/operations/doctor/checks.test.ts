import { serverChecks } from '../../../../lib/operations/doctor/servers';
import { AWX_READER_TOKEN, startAwx } from '../../../../sandbox/awx/server';
import { AWX_TOKEN } from '../../../../sandbox/logins';
import { startLocalOctopus } from '../../../sandbox/octopus/support';
import { localCertificate, serveHttps } from '../../../support/https';
import { planOf, SERVERS } from '../../../support/plans';
import { failure, findingsOf, PASS, skip } from './support';

const servers = (settings) =>
  findingsOf(
    serverChecks({ ...planOf(), cluster: undefined, ...settings }, Promise.resolve('that is not deployed')),
  );
/** Only a server that is down gets a short deadline, which one that is up could miss on a busy machine. */
const expectOutage = () => (process.env.HOPLAB_API_TIMEOUT = '1');
beforeEach(() => (process.env.HOPLAB_API_TIMEOUT = '50'));

test('a check that hangs fails at its deadline, and holds up no other', async () => {
  const checks = [
    { name: 'slow', run: () => new Promise(() => {}), remedy: 'look' },
    { name: 'quick', run: () => PASS, remedy: '' },
  ];
  expect(await findingsOf(checks, 50)).toMatchObject({
    slow: failure(/no answer in 0.05 s/, /look/),
    quick: PASS,
  });
});

test('Octopus: the key, the space, and a server that is down or behind the absent lab', async () => {
  const octopus = await startLocalOctopus();
  Object.assign(process.env, { KEY: octopus.apiKey, BAD_KEY: 'API-WRONG', CA: octopus.ca });
  const server = { host: 'localhost', port: octopus.server.apiPort };
  const access = { url: octopus.url, apiKey: { variable: 'KEY' }, ca: { variable: 'CA' }, server };
  const check = async (changes) =>
    (await servers({ octopus: { access: { ...access, ...changes } } })).Octopus;
  try {
    expect(await check({})).toMatchObject(PASS);
    expect(await check({ apiKey: { variable: 'BAD_KEY' } })).toMatchObject(failure(/refused/, /BAD_KEY/));
    expect(await check({ space: 'Nowhere' })).toMatchObject(failure(/no space "Nowhere"/));
    const behind = { server: { ...server, via: 'proxy' } };
    expect(await check(behind)).toMatchObject(skip(/through the lab, and that is not deployed/));
    expect(await check({ ...behind, apiKey: { variable: 'UNSET' } })).toMatchObject(failure(/UNSET/));
  } finally {
    await octopus.close();
  }
  expectOutage();
  expect(await check({})).toMatchObject(failure(/Cannot reach Octopus/, /that it is up/));
});

test("AWX: the token must be a superuser's, and the certificate trusted", async () => {
  const tls = localCertificate();
  const awx = await startAwx({ address: '127.0.0.1', port: 0, tls });
  const check = async (TOKEN, ca = { variable: 'CA' }) => {
    Object.assign(process.env, { TOKEN, CA: tls.cert });
    return (
      await servers({ awx: { url: `https://localhost:${awx.port}`, token: { variable: 'TOKEN' }, ca } })
    ).AWX;
  };
  try {
    expect(await check(AWX_TOKEN)).toMatchObject(PASS);
    expect(await check(AWX_READER_TOKEN)).toMatchObject(failure(/only a superuser/, /TOKEN/));
    expect(await check('wrong')).toMatchObject(failure(/401/));
    expect(await check(AWX_TOKEN, null)).toMatchObject(failure(/self.signed/, /bundle of the CA/));
  } finally {
    await awx.close();
  }
});

// A stand-in that only gives a status and the CA's certificate. The real servers are in the sandbox.
test('Puppet and PuppetDB are told apart', async () => {
  let refusing;
  const { server, port, ca } = await serveHttps(({ url }, response) => {
    const status = url.startsWith(refusing) ? 403 : url.includes('certificate_status') ? 404 : 200;
    response.writeHead(status).end(url.endsWith('/certificate/ca') ? ca : '[]');
  });
  const client = localCertificate();
  Object.assign(process.env, { PUPPET_CA: ca, PUPPET_CERT: client.cert, PUPPET_KEY: client.key });
  const { puppet } = planOf({ puppet: SERVERS.puppet });
  const local = { host: 'localhost', port };
  const check = () => servers({ puppet: { access: { ...puppet.access, server: local, puppetdb: local } } });
  try {
    refusing = '/pdb';
    expect(await check()).toMatchObject({ Puppet: PASS, PuppetDB: failure(/403/) });
    refusing = '/puppet-ca';
    expect(await check()).toMatchObject({ Puppet: failure(/403/), PuppetDB: PASS });
    delete process.env.PUPPET_KEY;
    expect((await check()).Puppet).toMatchObject(failure(/PUPPET_KEY/));
  } finally {
    server.close().closeAllConnections();
  }
});
