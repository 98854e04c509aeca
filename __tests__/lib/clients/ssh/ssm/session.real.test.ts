import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { pluginEnv } from '../../../../../lib/clients/ssh/ssm/credentials';
import { freePort, makeSshd } from '../../../../../sandbox/loopback/sshd';
import { useAwsApi } from '../../../../support/aws-api';
import { scratchFolder } from '../../../../support/folders';
import { pluginsOf, startSessionManager } from './support';

const folder = scratchFolder();
const session = { region: 'eu-west-1', instanceId: 'i-0123456789abcdef0' };
let sshd, ssm, agents, denialOf, env;
useAwsApi();

/** In a process of its own, which must end by itself and leave nothing behind. */
async function outcomeOf(work, route = {}, extra = {}) {
  const script = `const { Chain } = require('./lib/clients/ssh/chain'), { openSession } = require('./lib/clients/ssh/ssm/session');
    const route = ${JSON.stringify({ ...sshd.route, address: '127.0.0.9', session, ...route })};
    const echo = async (waitMs) => {
      const tunnel = new Chain(() => route, { waitMs, onWait: ({ failure }) => console.log('waits:', failure) });
      const { stdout } = await (await tunnel.connect('hop')).exec('echo in', { timeoutMs: 50_000 });
      await tunnel.close();
      return stdout.trim();
    };
    ${work}.then(console.log, ({ message }) => console.log(message));`;
  const { stdout, stderr } = await promisify(execFile)(process.execPath, ['-r', 'tsx/cjs', '-e', script], {
    cwd: join(__dirname, '../../../../..'),
    env: { ...env, ...extra },
    timeout: 55_000,
  });
  expect([stderr, ssm.sessions.size, pluginsOf(env)]).toEqual(['', 0, []]);
  return stdout.trim();
}

beforeAll(async () => {
  sshd = await (await makeSshd(folder, 'hop')).start();
  ({ ssm, agents, denialOf, env } = await startSessionManager());
});
afterAll(() => Promise.all([sshd.stop(), ssm.server.close()]));

test('an agent that is still starting is waited for', async () => {
  agents.whyNotConnected.mockResolvedValueOnce('it is starting');
  expect(await outcomeOf('echo(60000)')).toBe('waits: no agent\nin');
  expect(agents.whyNotConnected).toHaveBeenLastCalledWith(session.region, session.instanceId);
});

test.each([
  ['refused', { AWS_ACCESS_KEY_ID: 'other' }, /^hop: no session: .*not authorized/],
  ['missing', { AWS_ACCESS_KEY_ID: '' }, /^hop: no session: .*credentials/],
])('%s credentials are not waited for', async (_, extra, message) => {
  expect(await outcomeOf('echo(60000)', {}, extra)).toMatch(message);
});

test("with a role, the plugin signs as that role and not as hoplab's caller", async () => {
  denialOf.mockClear();
  const asRole = { session: { ...session, role: 'arn:aws:iam::123456789012:role/labs' } };
  const caller = { AWS_ACCESS_KEY_ID: 'may-only-assume', AWS_ENDPOINT_URL_STS: process.env.AWS_ENDPOINT_URL };
  expect(await outcomeOf('echo(0)', asRole, caller)).toBe('in');
  expect(denialOf.mock.calls.map(([{ key, operation }]) => `${key.slice(0, 4)} ${operation}`)).toEqual([
    'ASIA StartSession',
    'ASIA OpenDataChannel',
    'ASIA TerminateSession',
  ]);
});

test("the role's credentials go only to a caller with the plugin's token", async () => {
  const plugin = await pluginEnv({ region: 'us-east-1', role: 'arn:aws:iam::123456789012:role/labs' });
  const ask = (authorization) =>
    fetch(plugin.AWS_CONTAINER_CREDENTIALS_FULL_URI, { headers: { authorization } });
  expect((await ask('guess')).status).toBe(401);
  expect(await (await ask(plugin.AWS_CONTAINER_AUTHORIZATION_TOKEN)).json()).toEqual({
    AccessKeyId: expect.stringMatching(/^ASIA/),
    SecretAccessKey: expect.any(String),
    Token: expect.any(String),
    Expiration: expect.stringMatching(/^\d{4}-.*Z$/),
  });
});

test('the host key is checked', async () => {
  const { hostKeys } = (await makeSshd(folder, 'other')).route;
  expect(await outcomeOf('echo(0)', { hostKeys })).toMatch(/^hop: host key/);
});

test('a closed port is told in the words of the plugin', async () => {
  expect(await outcomeOf('echo(0)', { port: await freePort() })).toMatch(/^hop: refused: .*ECONNREFUSED/);
});

test('a port that never speaks runs into the deadline', async () => {
  // The deadline passes once the plugin has reached the port, however long that takes.
  const work = `const deadline = new AbortController(), { timeout } = AbortSignal;
    AbortSignal.timeout = (ms) => (ms === 1234 ? deadline.signal : timeout.call(AbortSignal, ms));
    net.createServer((socket) => deadline.abort(socket.resume().unref())).listen(route.port, '127.0.0.1').unref();
    openSession(route, undefined, 1234)`;
  expect(await outcomeOf(work, { port: await freePort() })).toMatch(/^hop: timeout: no answer through/);
});
