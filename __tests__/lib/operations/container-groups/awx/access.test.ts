import { checkTenant } from '../../../../../lib/operations/container-groups/awx/sync';
import { AWX_READER_TOKEN } from '../../../../../sandbox/awx/server';
import { awx, failure, local, open, remove, signInWith, TENANT, useAwx, writes } from './support';

useAwx();

describe('opening', () => {
  test('a refused token names its source, and is not quoted even if the server quotes it', async () => {
    process.env.TEST_TOKEN = 'SECRET-of-nobody';
    expect(await failure(open())).toMatch(/refused.*401\n.*the variable TEST_TOKEN/);
    local.server.failNext({ method: 'GET', path: 'me/', status: 400, body: 'Bad header: Bearer SECRET' });
    expect(await failure(open())).toMatch(/me\/: 400$/);
  });

  test('an untrusted certificate stops it before the token is sent', async () => {
    local.server.requests.length = 0;
    expect(await failure(open({ ca: undefined }))).toMatch(/self-signed[^]*bundle of the CA/);
    expect(local.server.requests).toEqual([]);
  });

  test('an address with no API says so', async () => {
    expect(await failure(open({ url: `${local.url}/home` }))).toMatch(/has no AWX API/);
  });
});

describe('checking', () => {
  test('writes nothing, and lists the organizations if ours is missing', async () => {
    await checkTenant(awx, TENANT, 'org1');
    expect(await failure(checkTenant(awx, TENANT, 'org'))).toMatch(/"org". It has: Default, org1, org2/);
    expect(writes()).toEqual([]);
  });

  test('wants a superuser, also for removal', async () => {
    await signInWith(AWX_READER_TOKEN);
    expect(await failure(checkTenant(awx, TENANT, 'org1'))).toMatch(/alice.*superuser[^]*TEST_TOKEN/);
    expect(await failure(remove())).toMatch(/superuser/);
  });
});
