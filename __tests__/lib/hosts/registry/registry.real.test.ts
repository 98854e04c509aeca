import { execFileSync, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { registryClientCommands } from '../../../../lib/hosts/registry/client';
import { serverCommands } from '../../../../lib/hosts/registry/server';
import { encoded, runScript } from '../../../../lib/hosts/shell/script';
import { runChecks } from '../../../../lib/lab/findings';
import { copyImage } from '../../../../lib/operations/configure/registry';
import { registryChecks } from '../../../../lib/operations/verify/registry-checks';
import { sampleImage } from '../../../../sandbox/setup/sample-registry';
import { bootGuestWithApt } from '../../../support/guest';
import { labOf } from '../../../support/plans';

const IMAGE = 'quay.io/prometheus/busybox:latest';
const QUAY_LOGIN = encoded('robot:secret');
const PULL_SECRET = JSON.stringify({ auths: { 'quay.io': { auth: QUAY_LOGIN } } });
const DIGEST = sampleImage().get('manifests/latest').digest;

const folder = mkdtempSync(join(tmpdir(), 'hoplab-registry-'));
const lab = labOf({
  egress: 'disconnected',
  proxy: undefined,
  cluster: undefined,
  registry: { images: [IMAGE] },
});
const { plan } = lab.manifest;
const { host, port } = plan.registry.server;
const { user } = plan.tenants.org1;
lab.secrets.registryPasswords.org1 = `it's $(a) "pass:word"`;
let guest, quay, settings;

function certificateFor(name) {
  const [key, cert] = ['key', 'crt'].map((ending) => join(folder, `${name}.${ending}`));
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes'.split(' ');
  const names = ['-subj', `/CN=${name}`, '-addext', `subjectAltName=DNS:${name}`];
  execFileSync('openssl', [...request, ...names, '-keyout', key, '-out', cert], { stdio: 'ignore' });
  return [key, cert];
}

const script = (...commands) => runScript(guest, 'run', commands);
const verify = async (of = lab) =>
  Object.fromEntries(
    (await runChecks(plan, 'org1/web1', registryChecks(of, plan.hosts['org1/web1'], guest))).map(
      ({ check, status, detail }) => [check, status === 'passed' ? status : `${status}: ${detail}`],
    ),
  );

// One guest is the registry and its client.
beforeAll(async () => {
  const [key, certificate] = certificateFor(host).map((file) => readFileSync(file, 'utf8'));
  const quayFiles = certificateFor('quay.io');
  lab.manifest.registry = { ca: certificate, certificate };
  settings = { port, key, certificate, passwords: lab.secrets.registryPasswords };
  guest = await bootGuestWithApt((root) => {
    appendFileSync(`${root}/etc/hosts`, `127.0.0.1 quay.io ${host}\n`);
    appendFileSync(`${root}/etc/ssl/certs/ca-certificates.crt`, readFileSync(quayFiles[1]));
  });
  const node = [process.execPath, '--require', 'tsx/cjs', join(__dirname, 'quay.ts')];
  quay = spawn('nsenter', [`--target=${guest.pid}`, '--net', ...node, ...quayFiles, QUAY_LOGIN]);
  await Promise.all([once(quay.stdout, 'data'), script(...serverCommands(settings))]);
  await script(`add_user ${user} /bin/bash`, ...registryClientCommands(lab, 'org1'));
}, 120_000);

afterAll(async () => {
  quay?.kill();
  await guest?.stop();
  rmSync(folder, { recursive: true });
});

test('the stock service never ran, and only loopback takes pushes', async () => {
  expect(await script('systemctl show -P ExecMainStartTimestampMonotonic docker-registry')).toBe('0\n');
  const listeners = await script(`ss -Hltnp | awk '/docker-registry/ { print $4 }' | sort`);
  expect(listeners).toBe(`*:${port}\n127.0.0.1:5001\n`);
});

test('an image that could not be copied fails the deploy and verify', async () => {
  await expect(copyImage(guest, IMAGE)).rejects.toThrow(/could not copy quay.io.*pullSecret/);
  expect((await verify())['registry pull']).toMatch(/^failed.*404/);
});

test('a copy keeps its digest, by tag and by digest, and the pull secret stays on no disk', async () => {
  await copyImage(guest, `quay.io/prometheus/busybox@${DIGEST}`, PULL_SECRET);
  await copyImage(guest, IMAGE, PULL_SECRET);
  quay.kill();
  const index = await script(`skopeo inspect --raw docker://${host}:${port}/prometheus/busybox:latest`);
  expect(`sha256:${createHash('sha256').update(index).digest('hex')}`).toBe(DIGEST);
  const found = await guest.exec(`grep -rl ${QUAY_LOGIN} /etc /root /tmp /dev/shm /var/log /var/tmp`);
  expect(found.stdout).toBe('');
});

test('with its source gone, the user pulls every platform by the original name, and cannot push', async () => {
  const asUser = (command) => guest.exec(`sudo -iu ${user} ${command}`);
  expect(await asUser(`skopeo copy -q --all docker://${IMAGE} dir:image`)).toMatchObject({ code: 0 });
  const push = await asUser(`skopeo copy dir:image docker://${host}:${port}/prometheus/busybox:latest`);
  expect(push.stderr).toContain('405');
  const modes = await script(`stat -c '%U %a' ~root/.config/containers/* ~${user}/.config/containers/*`);
  expect(modes).toBe(`root 600\n${user} 600\n`);
});

test('verify passes', async () => {
  expect(await verify()).toEqual({
    'registry pull': 'passed',
    'registry password': 'passed',
    'no registry push': 'passed',
  });
});

test('a repeat restarts nothing, and a login that left is refused', async () => {
  const pids = () => script('systemctl show -P MainPID hoplab-registry-{pull,push}');
  const before = await pids();
  await script(...serverCommands({ ...settings, passwords: { org2: 'other' } }));
  expect(await pids()).toBe(before);
  expect(await verify()).toMatchObject({
    'registry pull': expect.stringMatching(/^failed.*401/),
    'no registry push': expect.stringMatching(/^skipped/),
  });
  await script(...serverCommands(settings));
});

test('an outside registry is set up from its sources, and one with another CA is caught', async () => {
  const password = join(folder, 'password');
  writeFileSync(password, `${lab.secrets.registryPasswords.org2}\n`);
  const pullWith = async (ca) => {
    const registry = { server: { host, port }, user: 'org2', password: { file: password }, ca: { file: ca } };
    const outside = { ...lab, manifest: { ...lab.manifest, plan: { ...plan, registry } } };
    await script(...registryClientCommands(outside, 'org1'));
    return verify(outside);
  };
  expect((await pullWith(certificateFor('other')[1]))['registry pull']).toMatch(/^failed.*CERTIFICATE/);
  expect(await pullWith(join(folder, `${host}.crt`))).toEqual({
    'registry pull': 'passed',
    'registry password': 'passed',
  });
});

test('verify catches a damaged blob, a registry with no login, and one that takes pushes', async () => {
  await script(
    `grep -rl diff_ids /var/lib/docker-registry | xargs sed -i s/linux/lunix/`,
    `sed -i '/^auth:/,$d; s/enabled: true/enabled: false/' /etc/hoplab/registry/pull.yml`,
    `sed -i /ProtectSystem/d /etc/systemd/system/hoplab-registry-pull.service`,
    'systemctl daemon-reload; systemctl restart hoplab-registry-pull',
    `await_port hoplab-registry-pull 127.0.0.1 ${port}`,
  );
  expect(await verify()).toEqual({
    'registry pull': expect.stringMatching(/^failed.*another digest/),
    'registry password': expect.stringMatching(/^failed.*200/),
    'no registry push': expect.stringMatching(/^failed.*202/),
  });
  await script(...serverCommands(settings));
  expect(await verify()).toMatchObject({ 'registry password': 'passed', 'no registry push': 'passed' });
});
