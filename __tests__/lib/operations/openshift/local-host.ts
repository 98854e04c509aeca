/** The installer's host on this machine: real bash and mounts, moto on loopback, and stand-ins for sudo and systemd. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { EC2 } from '@aws-sdk/client-ec2';
import pRetry from 'p-retry';
import { clientSettings } from '../../../../lib/clients/aws/client';
import { SshError } from '../../../../lib/clients/ssh/errors';
import { InstallerHost } from '../../../../lib/operations/openshift/installer-host';
import { freePort } from '../../../../sandbox/loopback/sshd';
import { toolPath } from '../../../../sandbox/toolchain';
import { scratchFolder } from '../../../support/folders';
import { clusterLab } from './support';

export const SECRET_KEY = 'wJalr/secret+key0123456789';

const SHIMS = {
  sudo: 'shift; exec "$@"',
  systemctl: 'if flock -n /run/unit true; then echo inactive; exit 3; else echo active; fi',
  'systemd-run': `while [ "$1" != unshare ]; do shift; done
    exec 8>/run/unit; flock 8
    env -u AWS_ACCESS_KEY_ID -u AWS_SECRET_ACCESS_KEY -u AWS_SESSION_TOKEN setsid "$@" </dev/null >/dev/null 2>&1 &
    echo $! >/run/unit.pid
    # As in a unit, all that its main process started ends with it.
    (tail --pid=$! -s 0.1 -f /dev/null; kill -KILL -- -$!) </dev/null >/dev/null 2>&1 8>&- &`,
};

export function useMoto() {
  let moto;
  beforeAll(async () => {
    const port = await freePort();
    moto = spawn(toolPath('moto_server'), ['-H', '127.0.0.1', '-p', String(port)], { stdio: 'ignore' });
    for (const name of Object.keys(process.env)) if (name.startsWith('AWS_')) delete process.env[name];
    Object.assign(process.env, {
      AWS_ENDPOINT_URL: `http://127.0.0.1:${port}`,
      AWS_ACCESS_KEY_ID: 'AKIATEST',
      AWS_SECRET_ACCESS_KEY: SECRET_KEY,
      AWS_EC2_METADATA_DISABLED: 'true',
      AWS_CONFIG_FILE: '/dev/null',
      AWS_SHARED_CREDENTIALS_FILE: '/dev/null',
    });
    await pRetry(() => ec2().describeVpcs({}), { retries: 100, minTimeout: 300, factor: 1 });
  });
  afterAll(() => moto.kill());
}

export const ec2 = () => new EC2(clientSettings({ region: 'us-east-1' }));

/** A lab whose VPC and one cluster subnet exist in moto. */
export async function deployedLab(openshift, settings) {
  const lab = clusterLab(openshift, { zones: 1, ...settings });
  const { VpcId } = (await ec2().createVpc({ CidrBlock: lab.manifest.plan.cidr })).Vpc;
  await ec2().modifyVpcAttribute({ VpcId, EnableDnsHostnames: { Value: true } });
  const CidrBlock = lab.manifest.plan.openshift.subnets['openshift-1'];
  lab.manifest.subnets['openshift-1'].id = (await ec2().createSubnet({ VpcId, CidrBlock })).Subnet.SubnetId;
  lab.manifest.vpcId = VpcId;
  return lab;
}

const disks = scratchFolder();
const memories = mkdtempSync('/dev/shm/hoplab-test-');
afterAll(() => rmSync(memories, { recursive: true }));

export function localHost(lab) {
  const [disk, memory] = [disks, memories].map((parent) => mkdtempSync(join(parent, 'host-')));
  for (const name of ['bin', 'opt', 'lib', 'root']) mkdirSync(join(disk, name));
  // The host's root has its home on that disk.
  writeFileSync(join(disk, 'passwd'), `root:x:0:0::${join(disk, 'root')}:/bin/sh\n`);
  mkdirSync(join(memory, 'openshift-stand-in'));
  for (const [name, script] of Object.entries(SHIMS)) {
    writeFileSync(join(disk, 'bin', name), `#!/bin/bash\n${script}\n`, { mode: 0o755 });
  }
  const mounts = ['"$0/opt" /opt', '"$0/lib" /var/lib', '"$0/passwd" /etc/passwd', '"$1" /run']
    .map((pair) => `mount --bind ${pair}`)
    .join(' && ');
  const local = { disk, memory, env: {}, lines: [], onLine: undefined, dropsAfter: undefined };

  async function exec(command, { stdin }) {
    const PATH = [join(disk, 'bin'), join(toolPath('moto_server'), '..'), process.env.PATH].join(':');
    const child = spawn('unshare', ['--mount', 'sh', '-c', `${mounts} && ${command}`, disk, memory], {
      env: { ...process.env, PATH, ...local.env },
    });
    child.stdin.end(stdin);
    const [stdout, stderr, [code]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ]);
    if (local.dropsAfter?.test(stdin)) {
      local.dropsAfter = undefined;
      throw new SshError('installer', 'dropped', 'a command was cut off');
    }
    return { code, stdout, stderr };
  }

  const tunnel = { connect: async () => ({ target: { name: 'installer' }, exec }), forget: async () => {} };
  local.host = new InstallerHost(lab, tunnel, (line) => {
    local.lines.push(line);
    local.onLine?.(line);
  });
  return local;
}
