import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { freePort, listen } from '../../sandbox/loopback/sshd';
import { waitFor } from '../../sandbox/run';
import { whyNoAgent } from '../../sandbox/ssm/instances';
import { connectInside, whyCutOff } from '../../sandbox/ssm/network';
import { toolPath } from '../../sandbox/toolchain';
import { startSessionManager } from '../lib/clients/ssh/ssm/support';
import { scratchFolder } from '../support/folders';

const folder = scratchFolder();

describe('by the AWS API', () => {
  const [UBUNTU, DEBIAN] = ['ami-0ab24040000000001', 'ami-0deb1300000000001'];
  const ALLOW = {
    Effect: 'Allow',
    Action: ['ssm:UpdateInstanceInformation', 'ssmmessages:*'],
    Resource: '*',
  };
  const policy = (...Statement) => JSON.stringify({ Version: '2012-10-17', Statement });
  let moto, endpoint;
  let roles = 0;

  async function call(service, Action, parameters) {
    const response = await fetch(endpoint, {
      method: 'POST',
      headers: { authorization: `AWS4-HMAC-SHA256 Credential=a/20250101/us-east-1/${service}/aws4_request` },
      body: new URLSearchParams({
        Action,
        Version: service === 'ec2' ? '2016-11-15' : '2010-05-08',
        ...parameters,
      }),
    });
    if (!response.ok) throw new Error(await response.text());
    return response.text();
  }

  async function launch({
    ImageId = UBUNTU,
    statements = [ALLOW],
    Service = 'ec2.amazonaws.com',
    profile = true,
  }) {
    const RoleName = `role${++roles}`;
    const trust = policy({ Effect: 'Allow', Action: 'sts:AssumeRole', Principal: { Service } });
    await call('iam', 'CreateRole', { RoleName, AssumeRolePolicyDocument: trust });
    await call('iam', 'PutRolePolicy', {
      RoleName,
      PolicyName: 'agent',
      PolicyDocument: policy(...statements),
    });
    await call('iam', 'CreateInstanceProfile', { InstanceProfileName: RoleName });
    await call('iam', 'AddRoleToInstanceProfile', { InstanceProfileName: RoleName, RoleName });
    const attached = profile && { 'IamInstanceProfile.Name': RoleName };
    const reply = await call('ec2', 'RunInstances', { ImageId, MinCount: 1, MaxCount: 1, ...attached });
    return /<instanceId>(.*?)</.exec(reply)[1];
  }

  beforeAll(async () => {
    const port = await freePort();
    endpoint = `http://127.0.0.1:${port}`;
    const launcher = join(__dirname, '../../sandbox/aws/moto-launcher.py');
    moto = spawn(toolPath('python'), [launcher, '127.0.0.1', String(port)], { stdio: 'ignore' });
    await waitFor('moto', 50_000, () => fetch(`${endpoint}/sandbox/changes`).catch(() => false));
  });
  afterAll(() => moto.kill());

  test('Ubuntu with the role has an agent, in its own region and while it runs', async () => {
    const id = await launch({});
    expect(await whyNoAgent(endpoint, 'us-east-1', id)).toBeUndefined();
    expect(await whyNoAgent(endpoint, 'eu-west-1', id)).toMatch(/no such instance/);
    await call('ec2', 'StopInstances', { 'InstanceId.1': id });
    expect(await whyNoAgent(endpoint, 'us-east-1', id)).toMatch(/it is stop/);
  });

  test.each([
    [/debian.* has no agent/, { ImageId: DEBIAN }],
    [/no instance profile/, { profile: false }],
    [/EC2 may not assume/, { Service: 'lambda.amazonaws.com' }],
    [/allow ssm:UpdateInstanceInformation$/, { statements: [{ ...ALLOW, Action: 'ssmmessages:*' }] }],
    [
      /allow ssmmessages:OpenDataChannel$/,
      { statements: [ALLOW, { ...ALLOW, Effect: 'Deny', Action: 'ssmmessages:OpenData*' }] },
    ],
  ])('%s', async (reason, settings) => {
    expect(await whyNoAgent(endpoint, 'us-east-1', await launch(settings))).toMatch(reason);
  });
});

describe("in an instance's network", () => {
  const [resolvConf, nsswitchConf] = ['resolv.conf', 'nsswitch.conf'].map((name) => join(folder, name));
  // Its name server knows every name of us-east-1 and only ssm elsewhere, all as 127.0.0.1.
  const INSIDE = `const dns = require('node:dgram').createSocket('udp4').on('message', (query, { port }) => {
      const isKnown = /us-east-1|\\x03ssm/.test(query.toString('latin1')) && query.at(-3) === 1;
      const record = isKnown ? [192, 12, 0, 1, 0, 1, 0, 0, 0, 0, 0, 4, 127, 0, 0, 1] : [];
      const reply = Buffer.concat([query, Buffer.from(record)]);
      reply.set([0x81, 0x80, 0, 1, 0, Number(isKnown)], 2);
      dns.send(reply, port);
    }).bind(53);
    require('node:net').createServer((socket) => socket.on('error', () => {}).end('inside')).listen(443, console.log);`;
  let instance, namespace;

  beforeAll(async () => {
    writeFileSync(resolvConf, 'nameserver 127.0.0.1\n');
    writeFileSync(nsswitchConf, 'hosts: dns\n');
    instance = spawn('unshare', [
      '--net',
      'sh',
      '-c',
      'ip link set lo up && exec "$0" -e "$1"',
      process.execPath,
      INSIDE,
    ]);
    await once(instance.stdout, 'data');
    namespace = `/proc/${instance.pid}/ns/net`;
  });
  afterAll(() => instance.kill());

  test('both endpoints must answer', async () => {
    const network = { namespace, resolvConf, nsswitchConf };
    expect(await whyCutOff(network, 'us-east-1')).toBeUndefined();
    expect(await whyCutOff(network, 'eu-west-1')).toMatch(/443 of ssmmessages.eu-west-1.amazonaws.com$/);
  });

  test("a session leads to the instance's loopback, not the machine's", async () => {
    for (let round = 0; round < 5; round++)
      expect(await text(await connectInside(namespace, 443))).toBe('inside');
    const { server, port } = await listen();
    await expect(connectInside(namespace, port)).rejects.toThrow('connection refused');
    server.close();
  });
});

test('the plugin needs six arguments, and a token that is right and unspent', async () => {
  const { ssm, env } = await startSessionManager();
  const { server, port } = await listen((socket) => socket.end('hello'));
  const StreamUrl = `${env.AWS_ENDPOINT_URL_SSM.replace('http', 'ws')}/v1/data-channel/s`;
  ssm.sessions.set('s', { instanceId: 'i-1', port, token: 'right' });
  const plugin = (TokenValue, rest = ['', '{"Target":"i-1"}', '']) => {
    const response = JSON.stringify({ SessionId: 's', TokenValue, StreamUrl });
    return text(
      spawn('session-manager-plugin', [response, 'us-east-1', 'StartSession', ...rest], { env }).stdout,
    );
  };
  expect(await plugin('right', [])).toMatch(/^Cannot perform start session/);
  expect(await plugin('wrong')).toContain('the token is wrong');
  expect(await plugin('right')).toMatch(/^\nStarting session with SessionId: s\nhello\n\nExiting/);
  expect(await plugin('right')).toContain('spent');
  for (const each of [server, ssm.server]) each.close();
});
