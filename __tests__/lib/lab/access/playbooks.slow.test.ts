import { chmodSync, mkdirSync, readFileSync, symlinkSync, unlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeSshConfig } from '../../../../lib/lab/access/ssh-config';
import { writeInventory } from '../../../../lib/lab/inventory/workstation';
import { podContents } from '../../../../lib/operations/container-groups/pod-contents';
import { inJobImage, runInPod } from '../../../../sandbox/loopback/pod';
import { freePort, startSshds } from '../../../../sandbox/loopback/sshd';
import { toolPath } from '../../../../sandbox/toolchain';
import { scratchFolder } from '../../../support/folders';
import { labOf } from '../../../support/plans';
import { startWinrm } from '../../../support/winrm';
import { existing, hoplab, runAlone, WINDOWS_LOOP, writeState } from './support';

const folder = scratchFolder();
const home = join(folder, 'a home');
let sshds, hop, one, two;

const labWith = (nodes, jumphost = existing(hop)) =>
  labOf({ tenants: { a: { slot: 14, jumphosts: [jumphost], nodes } } });
const linuxNodes = () => ({ one: existing(one, 'sshPort'), two: existing(two, 'sshPort') });

beforeAll(async () => {
  process.env.HOPLAB_HOME = home;
  sshds = await startSshds(folder, 'host', 3);
  [hop, one, two] = sshds;
});
afterAll(() => Promise.all(sshds.map((sshd) => sshd.stop())));

test('rsync works with -F, and synchronize with use_ssh_args or an Include', async () => {
  const lab = labWith(linuxNodes());
  const config = writeSshConfig(lab, 'operator').file;
  // The nodes borrow the job image's rsync.
  const rsync = join(folder, 'rsync');
  writeFileSync(rsync, `#!/bin/sh\nexec ${toolPath('in-job-image')} rsync "$@"\n`);
  chmodSync(rsync, 0o755);
  writeFileSync(join(folder, 'file'), 'content');
  const synchronize = (args) =>
    `ansible -i '${writeInventory(lab).file}' one.a -m ansible.posix.synchronize -a 'src=${folder}/file rsync_path=${rsync} ${args}'`;
  const script = `rsync -e "ssh -F '${config}'" --rsync-path ${rsync} ${folder}/file one.a.dev.lab.internal:by-rsync
    ${synchronize('dest=by-args use_ssh_args=true')}
    mkdir -p ~/.ssh; echo 'Include "${config}"' > ~/.ssh/config
    ${synchronize('dest=by-include')}`;
  const { code, stdout, stderr } = await inJobImage(['sh', '-ec', script]);
  expect([code, code && stdout + stderr]).toEqual([0, 0]);
  for (const name of ['by-rsync', 'by-args', 'by-include'])
    expect(readFileSync(join(folder, 'host2', name), 'utf8')).toBe('content');
});

test("Ansible checks a node's key even when told not to", async () => {
  const lab = labWith({ one: { ...linuxNodes().one, hostKey: two.route.hostKeys[0].trim() } });
  const command = ['ansible', '-i', writeInventory(lab).file, 'all', '-m', 'raw', '-a', 'true'];
  const { stdout } = await inJobImage(command, { ANSIBLE_HOST_KEY_CHECKING: 'false' });
  expect(stdout).toMatch(/UNREACHABLE[^]*Host key verification failed/);
});

test('connections that waited for a refused login do not repeat it', async () => {
  const { file } = writeSshConfig(
    labWith(linuxNodes(), { ...existing(hop), key: existing(one).key }),
    'tenant',
  );
  const seen = hop.log.length;
  const script = 'for n in $(seq 10); do ssh -F "$0" one.a.dev.lab.internal true & done; wait';
  const { stderr } = await runAlone(['sh', '-c', script, file]);
  expect(stderr.match(/cannot log in to hop1\.a\.dev\.lab\.internal: .*Permission denied/g)).toHaveLength(10);
  expect(hop.log.slice(seen).match(/Connection from/g).length).toBeLessThan(5);
});

test('ending the command that opened a chain cuts nobody who shares it', async () => {
  const tenant = { slot: 14, jumphosts: [existing(hop), existing(two)], nodes: { one: linuxNodes().one } };
  const { file } = writeSshConfig(labOf({ tenants: { a: tenant } }), 'tenant');
  const script = `wait_for() { until [ -e "$1/$2" ]; do sleep 0.1; done; }
    setsid ssh -F "$0" one.a.dev.lab.internal 'touch first; sleep 600' 2>/dev/null & first=$!
    wait_for "$1" first
    ssh -F "$0" one.a.dev.lab.internal 'touch second; until [ -e killed ]; do sleep 0.1; done; echo survived' &
    wait_for "$1" second
    kill -TERM -$first; wait $first 2>/dev/null; touch "$1/killed"; wait $!`;
  expect(await runAlone(['sh', '-c', script, file, join(folder, 'host2')])).toMatchObject({
    stdout: 'survived\n',
  });
});

test("a folder for sockets that is not the user's own is refused", async () => {
  const { file } = writeSshConfig(labWith(linuxNodes()), 'tenant');
  // A made-up user id keeps the real folder out of this.
  const [bin, uid] = [join(folder, 'bin'), `test-${process.pid}`];
  mkdirSync(bin);
  writeFileSync(join(bin, 'id'), `#!/bin/sh\necho ${uid}\n`, { mode: 0o755 });
  symlinkSync(folder, `/tmp/hoplab-${uid}`);
  const { stderr } = await runAlone(['ssh', '-F', file, 'one.a.dev.lab.internal', 'true'], {
    PATH: `${bin}:${process.env.PATH}`,
  }).finally(() => unlinkSync(`/tmp/hoplab-${uid}`));
  expect(stderr).toContain('is not a folder of your own');
});

test('in a pod, two nodes at one address are told apart, each with its own key', async () => {
  const lab = labWith(linuxNodes());
  const pod = { ...podContents(lab, lab.manifest.plan.tenants.a), socks: `127.0.0.1:${await freePort()}` };
  expect(await runInPod(folder, pod, ['sh', '-ec', 'ssh one pwd; ssh two.a pwd'])).toMatchObject({
    code: 0,
    stdout: `${folder}/host2\n${folder}/host3\n`,
  });
});

test('a loop reaches each of two Windows hosts that differ by port alone', async () => {
  const account = { user: 'ansible', password: 'Secret-1' };
  const listeners = await Promise.all(
    ['win1', 'win2'].map((name) => startWinrm(folder, { name, ...account })),
  );
  try {
    const [win1, win2] = listeners.map(({ port }) => ({
      os: 'windows',
      address: '127.0.0.1',
      winrmPort: port,
    }));
    const lab = labWith({ one: linuxNodes().one, win1, win2 });
    writeState(home, lab);
    writeFileSync(join(folder, 'loop.yml'), WINDOWS_LOOP);
    const ansible = [toolPath('in-job-image'), 'ansible-playbook', '-i', writeInventory(lab).file];
    const play = [join(folder, 'loop.yml'), '-e', `ansible_winrm_password=${account.password}`];
    const result = await hoplab(home, ['tunnel', 'dev', 'a', '--', ...ansible, ...play], { HOME: '/root' });
    expect(result).toMatchObject({ code: 0 });
    expect(listeners.map((listener) => listener.commands().map(({ command }) => command))).toEqual([
      ['echo win1.a'],
      ['echo win2.a'],
    ]);
  } finally {
    await Promise.all(listeners.map((listener) => listener.stop()));
  }
});
