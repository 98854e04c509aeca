import { spawn, spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, readlinkSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { METADATA_ADDRESS } from '../../sandbox/addresses';
import { processesOf, sandboxCgroup } from '../../sandbox/cgroups';
import { waitFor } from '../../sandbox/run';
import type { SandboxStatus } from '../../sandbox/status';

// The tests tell one story, in order, in a sandbox of their own.
const scratch = mkdtempSync(join(tmpdir(), 'hoplab-'));
process.env.HOPLAB_SANDBOX_DIR = join(scratch, 'state');

const CLI = [join(__dirname, '../../scripts/hoplab.js'), 'sandbox'];
const TIMED_OUT = 28; // curl's exit code
const IMAGE = 'ami-0deb1300000000002';

function sandbox(args: string[], input?: string) {
  return spawnSync(process.execPath, [...CLI, ...args], { env: process.env, encoding: 'utf8', input });
}
const inGuest = (name: string, script: string) => sandbox(['console', name, '--', 'sh', '-c', script]);
const status = (): SandboxStatus => JSON.parse(sandbox(['status', '--json']).stdout);
const curl = (host: string) => `curl -sf --connect-timeout 0.5 --max-time 5 ${host}`;

/** The AWS API is reachable only under `exec`, so calls go through one long-lived process there. */
function startRelay() {
  const script = `
    const sdks = { ec2: new (require('@aws-sdk/client-ec2').EC2)(), dns: new (require('@aws-sdk/client-route-53').Route53)() };
    require('readline').createInterface(process.stdin).on('line', (line) => {
      const [service, action, input] = JSON.parse(line);
      sdks[service][action](input).catch((error) => ({ error: String(error) })).then((out) => console.log(JSON.stringify(out)));
    });`;
  const child = spawn(process.execPath, [...CLI, 'exec', '--', 'node', '-e', script], { env: process.env });
  return { child, replies: createInterface(child.stdout)[Symbol.asyncIterator]() };
}
let relay: ReturnType<typeof startRelay> | undefined;

async function aws(service: string, action: string, input: object) {
  relay ??= startRelay();
  relay.child.stdin.write(`${JSON.stringify([service, action, input])}\n`);
  const reply = JSON.parse((await relay.replies.next()).value);
  if (reply.error) throw new Error(reply.error);
  return reply;
}
const ec2 = (action: string, input: object) => aws('ec2', action, input);

async function createNetwork() {
  const { VpcId } = (await ec2('createVpc', { CidrBlock: '10.0.0.0/16' })).Vpc;
  await ec2('modifyVpcAttribute', { VpcId, EnableDnsHostnames: { Value: true } });
  const { SubnetId } = (await ec2('createSubnet', { VpcId, CidrBlock: '10.0.0.0/24' })).Subnet;
  const { GroupId } = await ec2('createSecurityGroup', { VpcId, GroupName: 'hosts', Description: 'hosts' });
  return { VpcId, SubnetId, GroupId };
}
type Network = Awaited<ReturnType<typeof createNetwork>>;

/** Launches a host that serves its name over HTTP. */
async function launch(name: string, network: Network, address: string, isPublic = false, ImageId = IMAGE) {
  const config = {
    write_files: [{ path: '/srv/index.html', content: name }],
    runcmd: ['systemd-run python3 -m http.server -d /srv 80', 'until curl -s localhost; do sleep 0.1; done'],
  };
  const { SubnetId, GroupId } = network;
  const { Instances } = await ec2('runInstances', {
    ImageId,
    MinCount: 1,
    MaxCount: 1,
    UserData: Buffer.from(`#cloud-config\n${JSON.stringify(config)}`).toString('base64'),
    NetworkInterfaces: [
      {
        DeviceIndex: 0,
        SubnetId,
        Groups: [GroupId],
        PrivateIpAddress: address,
        AssociatePublicIpAddress: isPublic,
      },
    ],
    TagSpecifications: [{ ResourceType: 'instance', Tags: [{ Key: 'Name', Value: name }] }],
  });
  return Instances[0];
}

const WAIT_FOR_BOOT = 'until [ -e /run/cloud-init/result.json ]; do sleep 0.1; done';
const ASK_ON_CUE = `echo ready; read name; ${curl('$name')}`;
const http = (GroupId: string, source: object) => ({
  GroupId,
  IpPermissions: [{ IpProtocol: 'tcp', FromPort: 80, ToPort: 443, ...source }],
});

let network: Network;
let front: { InstanceId: string; PublicIpAddress: string };
let back: { InstanceId: string };

beforeAll(async () => {
  expect(sandbox(['up', '--no-puppet', '--no-pods'])).toMatchObject({ status: 0 });
  network = await createNetwork();
  front = await launch('front', network, '10.0.0.10', true);
  back = await launch('back', network, '10.0.0.11');
  await launch('twin', await createNetwork(), '10.0.0.11');
  await launch('windows', network, '10.0.0.12', false, 'ami-0ff20250000000001');
}, 600_000);

afterAll(() => {
  relay?.child.stdin.end();
  sandbox(['down']);
  rmSync(scratch, { recursive: true });
});

test('a second up is refused', () => {
  expect(sandbox(['up', '--no-puppet', '--no-pods'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('already up'),
  });
});

test('exec keeps input and exit code, and reaches the sites and the cluster over checked TLS', () => {
  const script = `cat; ${curl('-4 https://example.com')}; kubectl get namespace default -o name; exit 7`;
  const result = sandbox(['exec', '--', 'sh', '-c', script], 'hello\n');
  expect(result.stdout).toMatch(/^hello\nexample.com .* 198.51.100.7\nnamespace\/default\n$/);
  expect(result.status).toBe(7);
});

test('checkip tells each operator its own address', () => {
  const ask = (site: string, ...from: string[]) =>
    sandbox(['exec', ...from, '--', 'sh', '-c', curl(site)]).stdout;
  expect(ask('https://checkip.amazonaws.com', '--from', '198.51.100.8')).toBe('198.51.100.8\n');
  expect(ask('https://checkip.amazonaws.com')).toBe('198.51.100.7\n');
  expect(ask('-6 https://checkip.global.api.aws')).toBe('2001:db8::7\n');
  expect(sandbox(['exec', '--from', '192.0.2.9', '--', 'true']).status).toBe(2);
});

test('instances run their user data, and one with another image is reported', () => {
  for (const name of ['front', 'back', 'twin']) {
    expect(inGuest(name, `${WAIT_FOR_BOOT}; ${curl('localhost')}`).stdout).toBe(name);
  }
  expect(status().instances.filter((each) => !each.booted)).toMatchObject([
    { name: 'windows', reason: expect.stringContaining('no root for image Windows_Server') },
  ]);
});

test('cloud-init reads the metadata service, which follows the options of each instance', async () => {
  const ask = (name: string) =>
    inGuest(name, `curl -s -w ' %{http_code}' ${METADATA_ADDRESS}/latest/meta-data/instance-id`).stdout;
  const { InstanceId } = back;
  expect(inGuest('back', 'cloud-id; cloud-init status >/dev/null; echo $?').stdout).toBe('aws\n0\n');
  expect(ask('back')).toBe(`${InstanceId} 200`);
  expect(ask('twin')).toMatch(new RegExp(`^(?!${InstanceId})i-\\w+ 200$`));
  await ec2('modifyInstanceMetadataOptions', { InstanceId, HttpEndpoint: 'disabled' });
  expect(ask('back')).toBe(' 403');
  await ec2('modifyInstanceMetadataOptions', { InstanceId, HttpEndpoint: 'enabled', HttpTokens: 'required' });
  expect(ask('back')).toBe(' 401');
});

test('exec --at has the address of an instance that is not booted', () => {
  const result = sandbox(['exec', '--at', 'windows', '--', 'ip', '-brief', 'address']);
  expect(result.stdout).toContain(' 10.0.0.12/');
});

test('groups drop within a subnet until both ends permit, and answers need no rule', async () => {
  const { GroupId } = network;
  const members = http(GroupId, { UserIdGroupPairs: [{ GroupId }] });
  const allTraffic = { GroupId, IpPermissions: [{ IpProtocol: '-1', IpRanges: [{ CidrIp: '0.0.0.0/0' }] }] };
  expect(inGuest('front', curl('10.0.0.11')).status).toBe(TIMED_OUT);
  await ec2('authorizeSecurityGroupIngress', members);
  await ec2('revokeSecurityGroupEgress', allTraffic);
  expect(inGuest('front', curl('10.0.0.11')).status).toBe(TIMED_OUT);
  await ec2('authorizeSecurityGroupEgress', http(GroupId, { IpRanges: [{ CidrIp: '0.0.0.0/0' }] }));
  expect(inGuest('front', curl('10.0.0.11')).stdout).toBe('back');
});

test('the way in and out takes a route to a gateway and a public address', async () => {
  const { VpcId, SubnetId, GroupId } = network;
  const fromOperator = () => sandbox(['exec', '--', 'sh', '-c', curl(front.PublicIpAddress)]);
  await ec2('authorizeSecurityGroupIngress', http(GroupId, { IpRanges: [{ CidrIp: '198.51.100.7/32' }] }));
  const { InternetGatewayId } = (await ec2('createInternetGateway', {})).InternetGateway;
  await ec2('attachInternetGateway', { VpcId, InternetGatewayId });
  const { RouteTableId } = (await ec2('createRouteTable', { VpcId })).RouteTable;
  await ec2('createRoute', { RouteTableId, DestinationCidrBlock: '0.0.0.0/0', GatewayId: InternetGatewayId });
  expect(inGuest('front', curl('example.com')).status).toBe(TIMED_OUT);
  expect(fromOperator().status).toBe(TIMED_OUT);

  await ec2('associateRouteTable', { RouteTableId, SubnetId });
  expect(sandbox(['sync']).status).toBe(0);
  expect(fromOperator().stdout).toBe('front');
  expect(inGuest('front', curl('example.com')).stdout).toContain(`asked by ${front.PublicIpAddress}`);
  expect(inGuest('back', curl('example.com')).status).toBe(TIMED_OUT);
  expect(inGuest('front', 'apt-get update && apt-get install -y tree && tree --version').status).toBe(0);
});

test('the retry of a call is answered again, not carried out again', () => {
  const call = (id: string) =>
    `curl -s "$AWS_ENDPOINT_URL" -H 'amz-sdk-invocation-id: ${id}' -d 'Action=CreateInternetGateway&Version=2016-11-15' ` +
    `-H 'Authorization: AWS4-HMAC-SHA256 Credential=x/20260101/us-east-1/ec2/aws4_request, SignedHeaders=host, Signature=x'`;
  const { stdout } = sandbox(['exec', '--', 'sh', '-c', ['one', 'one', 'two'].map(call).join(';')]);
  const [first, retried, other] = stdout.match(/igw-\w+/g);
  expect([retried === first, other === first]).toEqual([true, false]);
});

test('a private zone answers in its own VPC only, as soon as its change is INSYNC', async () => {
  const VPC = { VPCId: network.VpcId, VPCRegion: 'us-east-1' };
  const zone = {
    Name: 'lab.internal',
    CallerReference: 'a',
    VPC,
    HostedZoneConfig: { PrivateZone: true, Comment: 'lab' },
  };
  const { Id } = (await aws('dns', 'createHostedZone', zone)).HostedZone;
  const record = { Name: 'back.lab.internal', Type: 'A', TTL: 60, ResourceRecords: [{ Value: '10.0.0.11' }] };
  // `console` syncs the daemon when it starts, so it starts before the change.
  const asker = spawn(process.execPath, [...CLI, 'console', 'front', '--', 'sh', '-c', ASK_ON_CUE], {
    env: process.env,
  });
  const lines = createInterface(asker.stdout)[Symbol.asyncIterator]();
  await lines.next();
  const { ChangeInfo } = await aws('dns', 'changeResourceRecordSets', {
    HostedZoneId: Id,
    ChangeBatch: { Changes: [{ Action: 'CREATE', ResourceRecordSet: record }] },
  });
  await waitFor('the change', 30_000, async () => {
    return (await aws('dns', 'getChange', { Id: ChangeInfo.Id })).ChangeInfo.Status === 'INSYNC';
  });
  asker.stdin.end('back.lab.internal\n');
  expect((await lines.next()).value).toBe('back');
  expect(inGuest('twin', 'getent hosts back.lab.internal quay.io').stdout).toMatch(/^\S+\s+quay.io\n$/);
});

test('a successor from a newer image takes over an address at once', async () => {
  const Name = 'debian-13-amd64-20990101-1';
  const { ImageId } = await ec2('registerImage', { Name, ImageLocation: `136693071363/${Name}` });
  expect((await ec2('describeImages', { Owners: ['136693071363'] })).Images).toContainEqual(
    expect.objectContaining({ ImageId, Architecture: 'x86_64' }),
  );
  await ec2('terminateInstances', { InstanceIds: [back.InstanceId] });
  await launch('successor', network, '10.0.0.11', false, ImageId);
  inGuest('successor', WAIT_FOR_BOOT);
  expect(inGuest('front', curl('10.0.0.11')).stdout).toBe('successor');
  expect(inGuest('back', 'true').status).toBe(2);
});

test('a stopped instance keeps its disk', async () => {
  const InstanceIds = [front.InstanceId];
  await ec2('stopInstances', { InstanceIds });
  expect(inGuest('front', 'true').stderr).toContain('not booted: it is stopped');
  await ec2('startInstances', { InstanceIds });
  expect(inGuest('front', 'tree --version').status).toBe(0);
});

test('down leaves nothing after the daemon was killed', () => {
  const read = (how: (path: string) => string, path: string) => {
    try {
      return how(path);
    } catch {
      return ''; // the process has ended
    }
  };
  const commandOf = (pid: number) => read((path) => readFileSync(path, 'utf8'), `/proc/${pid}/cmdline`);
  const namespaceOf = (pid: number | string) => read(readlinkSync, `/proc/${pid}/ns/pid`);
  const daemon = processesOf(join(sandboxCgroup(), 'services')).find(
    (pid) => commandOf(pid).startsWith(process.execPath) && commandOf(pid).includes('inner-daemon'),
  )!;
  const namespace = namespaceOf(daemon);
  expect(namespace).toMatch(/^pid:/);

  process.kill(daemon, 'SIGKILL');
  expect(sandbox(['down']).status).toBe(0);

  expect(readdirSync('/proc').filter((pid) => namespaceOf(pid) === namespace)).toEqual([]);
  expect(existsSync(sandboxCgroup())).toBe(false);
  expect(readdirSync(scratch)).toEqual([]);
  expect(readFileSync('/proc/self/mounts', 'utf8')).not.toMatch(
    new RegExp(`${scratch}|${network.VpcId}|/run/guests`),
  );
  expect(status().up).toBe(false);
  expect(sandbox(['down']).status).toBe(0);
});
