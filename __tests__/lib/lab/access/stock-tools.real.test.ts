import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeSshConfig } from '../../../../lib/lab/access/ssh-config';
import { keyIds } from '../../../../lib/model/plan/names';
import { inJobImage } from '../../../../sandbox/loopback/pod';
import { scratchFolder } from '../../../support/folders';
import { labOf } from '../../../support/plans';
import { existing, hoplab, loginsTo, playedBy, runAlone, startHost, writeState } from './support';

const folder = scratchFolder();
const home = join(folder, `it's 100% {{ odd }} "and" ${'long '.repeat(20)}home`);
const [WEB, OLD, MIRROR] = ['web1.a', 'old.b', 'mirror'].map((name) => `${name}.dev.lab.internal`);
let servers, hop1, hop2, web, old, proxy, mirror;

/** Both tenants use the same two hops, and all hosts have one address. */
function makeLab(oldSettings = {}) {
  const jumphosts = [existing(hop1), existing(hop2)];
  const lab = labOf({
    cluster: undefined,
    mirror: {},
    tenants: {
      a: { slot: 1, jumphosts: 2, nodes: { web1: {} } },
      b: { slot: 2, jumphosts, nodes: { old: { ...existing(old, 'sshPort'), ...oldSettings } } },
    },
  });
  playedBy(lab, 'a/hop1', hop1, keyIds.jump('a'));
  playedBy(lab, 'a/hop2', hop2, keyIds.jump('a'));
  playedBy(lab, 'a/web1', web, keyIds.machine('a'));
  playedBy(lab, 'proxy', proxy, keyIds.operator);
  playedBy(lab, 'mirror', mirror, keyIds.operator);
  lab.manifest.plan.tenants.a.user = web.route.user;
  return lab;
}

const configOf = (lab) => writeSshConfig(lab, 'tenant');
const sh = (script, { file }) => runAlone(['sh', '-ec', script], { CONFIG: file });

beforeAll(async () => {
  process.env.HOPLAB_HOME = home;
  servers = await Promise.all([1, 2, 3, 4, 5, 6].map((number) => startHost(folder, `host${number}`)));
  [hop1, hop2, web, old, proxy, mirror] = servers;
  writeFileSync(`${hop1.keyFile}.pub`, readFileSync(`${hop2.keyFile}.pub`), { flag: 'a' });
  writeFileSync(`${proxy.keyFile}.pub`, readFileSync(`${mirror.keyFile}.pub`), { flag: 'a' });
  writeState(home, makeLab());
});
afterAll(() => Promise.all(servers.map((sshd) => sshd.stop())));

test('20 connections at once make one login to each hop, and another tenant makes its own', async () => {
  const before = [hop1, hop2].map(loginsTo);
  const script = `for n in $(seq 20); do ssh -F "$CONFIG" ${WEB} pwd & done; wait; ssh -F "$CONFIG" ${OLD} pwd`;
  expect(await sh(script, configOf(makeLab()))).toEqual({
    code: 0,
    stdout: `${folder}/host3\n`.repeat(20) + `${folder}/host4\n`,
    stderr: '',
  });
  expect([hop1, hop2].map(loginsTo)).toEqual(before.map((count) => count + 2));
});

test('the printed files serve ssh, scp and Ansible in another folder', async () => {
  const printed = await Promise.all([
    hoplab(home, ['ssh-config', 'dev', '--as-tenant']),
    hoplab(home, ['inventory', 'dev']),
  ]);
  expect(printed.map(({ code, stderr }) => [code, stderr])).toEqual([
    [0, ''],
    [0, ''],
  ]);
  writeFileSync(join(folder, 'config'), printed[0].stdout);
  writeFileSync(join(folder, 'hosts.yml'), printed[1].stdout);
  const { stdout, stderr, code } = await inJobImage([
    'sh',
    '-ec',
    `cd ${folder}; scp -F config config ${OLD}:by-scp; ssh -F config ${MIRROR} pwd
    mkdir -p ~/.ssh; echo "Include ${folder}/config" > ~/.ssh/config; scp config ${WEB}:included
    ansible -i hosts.yml all -o -m raw -a pwd`,
  ]);
  expect({ code, stderr }).toMatchObject({ code: 0 });
  for (const [name, host] of [
    ['web1.a', 'host3'],
    ['old.b', 'host4'],
    ['mirror', 'host6'],
  ])
    expect(stdout).toMatch(new RegExp(`^${name} \\| CHANGED .*/${host}`, 'm'));
  for (const copy of ['host4/by-scp', 'host3/included'])
    expect(readFileSync(join(folder, copy), 'utf8')).toBe(printed[0].stdout);
});

test.each(['a/hop2', 'a/web1'])('a wrong host key on %s is refused', async (id) => {
  const lab = makeLab();
  lab.manifest.publicKeys[keyIds.host(id)] = old.route.hostKeys[0];
  const { code, stderr } = await sh(`ssh -F "$CONFIG" ${WEB} true`, configOf(lab));
  expect(code).toBe(255);
  expect(stderr).toMatch(new RegExp(`Host key for ${id.slice(2)}.a.dev.lab.internal has changed`));
});

test("a dead process's lock is taken over", async () => {
  const config = configOf(makeLab());
  symlinkSync('99999', `/tmp/hoplab-${process.getuid()}/${config.hosts.get('a/hop1').digest}.lock`);
  expect(await sh(`ssh -F "$CONFIG" ${WEB} echo ok`, config)).toMatchObject({ code: 0, stdout: 'ok\n' });
});

test('a recreated lab raises no warning and leaves the old shared connection alone', async () => {
  const lab = makeLab();
  playedBy(lab, 'a/hop2', hop1, 'unused');
  playedBy(lab, 'a/web1', old, keyIds.machine('a'));
  const next = join(folder, 'next');
  writeState(next, lab);
  const before = loginsTo(hop1);
  const ssh = `node scripts/hoplab.js ssh dev web1 --as-tenant pwd`;
  writeState(join(folder, 'reborn'), makeLab());
  const script = `${ssh}; cp ${next}/state/* "$HOPLAB_HOME/state"; ${ssh}`;
  expect(await runAlone(['sh', '-ec', script], { HOPLAB_HOME: join(folder, 'reborn') })).toEqual({
    code: 0,
    stdout: `${folder}/host3\n${folder}/host4\n`,
    stderr: '',
  });
  // Once as the unchanged first hop, and once as the new second.
  expect(loginsTo(hop1)).toBe(before + 2);
});

test('an existing host with no key uses the agent', async () => {
  const script = `eval "$(ssh-agent)" >/dev/null; ssh-add -q ${old.keyFile}; ssh -F "$CONFIG" ${OLD} echo ok`;
  expect(await sh(script, configOf(makeLab({ key: undefined })))).toMatchObject({ code: 0, stdout: 'ok\n' });
});

test("one tenant's missing key is named, and stops no other", async () => {
  const partial = join(folder, 'partial');
  writeState(partial, makeLab({ key: 'absent.key' }));
  const [config, good, bad] = await Promise.all([
    hoplab(partial, ['ssh-config', 'dev', '--path']),
    hoplab(partial, ['ssh', 'dev', 'mirror', 'echo', 'ok']),
    hoplab(partial, ['ssh', 'dev', 'old', 'true']),
  ]);
  expect(config).toEqual({
    code: 0,
    stdout: `${partial}/access/dev/operator/ssh_config\n`,
    stderr: expect.stringMatching(/^Warning: b\/old: The key for b\/old cannot be read.*\n$/),
  });
  expect(good).toEqual({ code: 0, stdout: 'ok\n', stderr: '' });
  expect(bad).toMatchObject({ code: 1, stderr: expect.stringContaining('The key for b/old cannot be read') });
});
