import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { writePrivateFile } from '../../../../lib/base/private-files';
import { keyIds } from '../../../../lib/model/plan/names';
import { labFacts } from '../../../../lib/operations/container-groups/lab-facts';
import { toolPath } from '../../../../sandbox/toolchain';
import { scratchFolder } from '../../../support/folders';
import { labOf } from '../../../support/plans';
import { existing, HOPLAB, playedBy, runAlone, startHost, writeState } from './support';

const folder = scratchFolder();
const PASSPHRASE = 'open sesame 42';
let servers, hop, old, ownHop, web, lab, home;

const sh = (script) =>
  runAlone(['sh', '-ec', script], { HOPLAB_HOME: home, PASSPHRASE, HOPLAB, NODE: process.execPath });
const filesIn = (path) =>
  readdirSync(path, { recursive: true })
    .map((file) => join(path, file))
    .filter((file) => statSync(file).isFile());
const contentsOf = (path) => filesIn(path).map((file) => readFileSync(file, 'utf8'));

/** The exported files that ssh-keygen opens with no passphrase as the key of an existing host. */
const unlockedCopies = () =>
  filesIn(join(home, 'access')).filter((file) => {
    try {
      const [, key] = execFileSync(toolPath('ssh-keygen'), ['-y', '-P', '', '-f', file], {
        encoding: 'utf8',
        stdio: 'pipe',
      })
        .trim()
        .split(' ');
      return [hop, old].some(({ keyFile }) => readFileSync(`${keyFile}.pub`, 'utf8').includes(key));
    } catch {
      return false;
    }
  });

beforeAll(async () => {
  servers = await Promise.all(['hop', 'old', 'own', 'web'].map((name) => startHost(folder, name)));
  [hop, old, ownHop, web] = servers;
  for (const { keyFile } of [hop, old])
    execFileSync(toolPath('ssh-keygen'), ['-qp', '-a', '1', '-N', PASSPHRASE, '-f', keyFile]);
  const passphrase = { variable: 'PASSPHRASE' };
  lab = labOf({
    cluster: undefined,
    mirror: {},
    tenants: {
      a: { slot: 1, nodes: { web1: {} } },
      b: {
        slot: 2,
        jumphosts: [{ ...existing(hop), passphrase }],
        nodes: { old: { ...existing(old, 'sshPort'), passphrase } },
      },
      c: { slot: 3, nodes: { db1: {} } },
    },
  });
  playedBy(lab, 'a/hop1', ownHop, keyIds.jump('a'));
  playedBy(lab, 'a/web1', web, keyIds.machine('a'));
  lab.manifest.plan.tenants.a.user = web.route.user;
});
beforeEach(() => {
  home = join(folder, `home${readdirSync(folder).length}`);
  writeState(home, lab);
});
afterAll(() => Promise.all(servers.map((sshd) => sshd.stop())));

test('stock ssh uses keys with a passphrase, which no exported file holds unlocked', async () => {
  const { stdout, stderr } = await sh(`
    for persona in '' --as-tenant; do config=$("$NODE" "$HOPLAB" ssh-config dev --path $persona); done
    env -u PASSPHRASE ssh -F "$config" -o BatchMode=yes old.b.dev.lab.internal pwd`);
  expect({ stdout, stderr }).toEqual({ stdout: `${folder}/old\n`, stderr: '' });
  expect(unlockedCopies()).toEqual([]);
});

test('the agents that hold those keys end once the exported files are gone', async () => {
  const { code, stdout } = await sh(`
    sockets=$("$NODE" "$HOPLAB" ssh-config dev | sed -n 's/ *IdentityAgent //p')
    for socket in $sockets; do SSH_AUTH_SOCK=$socket ssh-add -l; done
    rm -r "$HOPLAB_HOME/access"
    for socket in $sockets; do while SSH_AUTH_SOCK=$socket ssh-add -l >/dev/null 2>&1; do sleep 0.2; done; done`);
  expect([code, stdout.match(/ED25519/g)]).toEqual([0, ['ED25519', 'ED25519']]);
}, 120_000);

test("a tenant's folder holds that tenant's keys alone, and works where it is handed on", async () => {
  await sh('"$NODE" "$HOPLAB" inventory dev; "$NODE" "$HOPLAB" ssh-config dev');
  const keysIn = (...path) => {
    const contents = contentsOf(join(home, 'access', 'dev', ...path));
    return Object.keys(lab.secrets.privateKeys).filter((id) =>
      contents.includes(lab.secrets.privateKeys[id]),
    );
  };
  expect(keysIn('tenant')).not.toContain('operator');
  expect(keysIn('tenant', 'a')).toEqual(['jump/a', 'machine/a']);
  expect(contentsOf(join(home, 'access/dev/tenant/a')).join()).not.toMatch(/\.[bc]\.dev\.lab|mirror\.dev/);

  const script = `mv "$HOPLAB_HOME/access/dev/tenant/a" ${folder}/theirs; rm -r "$HOPLAB_HOME"; cd ${folder}/theirs
    ssh -F ssh_config web1.a.dev.lab.internal pwd`;
  expect(await sh(script)).toEqual({ code: 0, stdout: `${folder}/web\n`, stderr: '' });
});

test('a deploy removes the keys that release 0.1.0 exported, and leaves a config that names none of them', async () => {
  const oldFiles = {
    'operator/existing.b.hop1': hop.route.privateKeys[0],
    'tenant/existing.b.old': old.route.privateKeys[0],
    'tenant/operator': lab.secrets.privateKeys.operator,
  };
  const pathOf = (file) => join(home, 'access', 'dev', file);
  for (const [file, key] of Object.entries(oldFiles)) writePrivateFile(pathOf(file), key);
  expect(unlockedCopies()).toHaveLength(2);
  process.env.HOPLAB_HOME = home;
  await labFacts({ lab: 'dev', tenants: [], pullSecrets: [] });
  expect(Object.keys(oldFiles).map(pathOf).filter(existsSync)).toEqual([]);
  expect(readFileSync(pathOf('tenant/ssh_config'), 'utf8')).toContain(pathOf('operator/operator'));
});
