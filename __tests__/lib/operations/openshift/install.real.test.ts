import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { install } from '../../../../lib/operations/openshift/install';
import { findClusters, refuseWhileClusterLives } from '../../../../lib/operations/openshift/living-clusters';
import { vpcOf } from '../../../../lib/operations/openshift/metadata';
import { clusterFile } from '../../../../lib/operations/openshift/settings';
import { uninstall } from '../../../../lib/operations/openshift/uninstall';
import { buildStandIns } from '../../../../sandbox/openshift/build';
import { scratchFolder } from '../../../support/folders';
import { deployedLab, ec2, localHost, SECRET_KEY, useMoto } from './local-host';

const folder = scratchFolder();
const programs = buildStandIns(join(folder, '4.19'), '4.19.3');
useMoto();
process.env.HOPLAB_HOME = join(folder, 'home');
beforeEach(() => rmSync(process.env.HOPLAB_HOME, { recursive: true, force: true }));
afterEach(() => delete process.env.AWS_SESSION_TOKEN);

const clusters = (lab) => findClusters(vpcOf(lab));
const signal = (local, name) => join(local.memory, 'openshift-stand-in', name);
const filesWithKey = (...paths) =>
  spawnSync('grep', ['-rlF', '-e', SECRET_KEY, '-e', btoa(SECRET_KEY), ...paths], { encoding: 'utf8' })
    .stdout;

/** Starts an install, and goes away as a killed caller would when it logs this. */
async function leaveAt(local, pattern, options = programs) {
  local.onLine = (line) => {
    if (pattern.test(line)) throw new Error('left');
  };
  await expect(install(local.host, options)).rejects.toThrow('left');
  local.onLine = undefined;
}

test('an install outlives its caller, leaves no key, is attached to, and is removed from a rebuilt host', async () => {
  const lab = await deployedLab();
  const local = localHost(lab);
  writeFileSync(signal(local, 'hold'), '');
  local.dropsAfter = /^start_run '/m;
  await leaveAt(local, /Waiting for the cluster/);
  expect(local.lines.join('\n')).toMatch(/Reconnecting[^]*Saved the metadata[^]*Creating infrastructure/);
  const pid = readFileSync(join(local.memory, 'unit.pid'), 'utf8').trim();
  expect(filesWithKey(`/proc/${pid}/cwd/`)).toContain('.openshift_install_state.json');
  expect(filesWithKey(local.disk, local.memory)).toBe('');
  await expect(uninstall(local.host, {})).rejects.toThrow(/install is under way/);

  rmSync(signal(local, 'hold'));
  expect(await install(local.host, {})).toContain(clusterFile(lab, 'kubeconfig'));
  expect(await install(local.host, {})).toContain('apps.dev.example.com');
  const password = readFileSync(clusterFile(lab, 'kubeadmin-password'), 'utf8').trim();
  expect(password).toHaveLength(23);
  expect(local.lines.join('\n')).not.toContain(password);
  expect(statSync(clusterFile(lab, 'kubeconfig')).mode & 0o777).toBe(0o600);
  expect(filesWithKey(local.disk, local.memory)).toBe('');

  const { infraID } = JSON.parse(readFileSync(clusterFile(lab, 'metadata.json'), 'utf8'));
  expect(await clusters(lab)).toMatchObject([{ infraId: infraID }]);
  await expect(refuseWhileClusterLives(vpcOf(lab))).rejects.toThrow(
    new RegExp(`${infraID} still lives.*sg-[^]*openshift uninstall dev`),
  );

  const rebuilt = localHost(lab);
  writeFileSync(clusterFile(lab, 'metadata.json'), '{"infra');
  await expect(install(rebuilt.host, programs)).rejects.toThrow(/in this lab already/);
  expect(await uninstall(rebuilt.host, programs)).toBe(`Removed the cluster ${infraID}.`);
  expect(await clusters(lab)).toEqual([]);
  expect(existsSync(clusterFile(lab, 'kubeconfig'))).toBe(false);
  await refuseWhileClusterLives(vpcOf(lab));
});

test('nothing is made before the metadata is saved, and a killed unit leaves no key', async () => {
  const lab = await deployedLab();
  const local = localHost(lab);
  writeFileSync(process.env.HOPLAB_HOME, 'not a folder');
  await expect(install(local.host, programs)).rejects.toThrow(/ENOTDIR/);
  expect(await clusters(lab)).toEqual([]);
  process.kill(-Number(readFileSync(join(local.memory, 'unit.pid'), 'utf8')), 'SIGKILL');
  expect(filesWithKey(local.disk, local.memory)).toBe('');

  rmSync(process.env.HOPLAB_HOME);
  writeFileSync(signal(local, 'fail'), '4');
  await expect(install(local.host, programs)).rejects.toThrow(/exit code 4[^]*still in AWS/);
  expect(local.lines).toContain('openshift-install is on the host already.');
  expect(await uninstall(local.host, {})).toMatch(/^Removed/);
  expect(await uninstall(local.host, {})).toBe('dev has no cluster.');
});

test('a late cluster is waited for, by the same run and then by each further one', async () => {
  const lab = await deployedLab();
  const local = localHost(lab);
  // Old installers end `wait-for` with 1.
  writeFileSync(signal(local, 'fail'), '7 1 6');
  const isLate = /is not ready yet[^]*run this again/;
  await expect(install(local.host, programs)).rejects.toThrow(isLate);
  expect(local.lines.filter((line) => /Waiting for the cluster/.test(line))).toHaveLength(2);
  const before = await clusters(lab);
  await expect(install(local.host, {})).rejects.toThrow(isLate);

  writeFileSync(signal(local, 'hold'), '');
  await leaveAt(local, /Waiting for the cluster/, {});
  await expect(uninstall(local.host, {})).rejects.toThrow(/install is under way/);
  rmSync(signal(local, 'hold'));
  expect(await install(local.host, {})).toContain('Console: ');
  expect(await clusters(lab)).toEqual(before);
  expect(readFileSync(clusterFile(lab, 'kubeconfig'), 'utf8')).toContain(btoa("the router's CA"));
  expect(local.lines.join('\n')).not.toContain(
    readFileSync(clusterFile(lab, 'kubeadmin-password'), 'utf8').trim(),
  );
});

test("temporary credentials work in manual mode with ccoctl's folder, and are refused otherwise", async () => {
  process.env.AWS_SESSION_TOKEN = 'token';
  await expect(install(localHost(await deployedLab()).host, programs)).rejects.toThrow(/are temporary/);
  const local = localHost(await deployedLab({ credentialsMode: 'manual' }));
  await expect(install(local.host, programs)).rejects.toThrow(/give its output folder/);

  const manifests = join(folder, 'ccoctl');
  for (const name of ['manifests', 'tls']) mkdirSync(join(manifests, name), { recursive: true });
  await expect(install(local.host, { ...programs, manifests })).rejects.toThrow(/has no \.yaml/);
  writeFileSync(join(manifests, 'manifests/cluster-authentication-02-config.yaml'), 'a: b');
  await expect(install(local.host, { ...programs, manifests })).rejects.toThrow(/signing-key.key is missing/);
  writeFileSync(join(manifests, 'tls/bound-service-account-signing-key.key'), 'key');
  await install(local.host, { ...programs, manifests });
  expect(local.lines.join('\n')).toMatch(/from manifests\/cluster-authentication.*tls\/bound-service/);
});

test('wrong programs, a wrong account and an unfit VPC stop it with nothing made', async () => {
  const lab = await deployedLab();
  const { host, lines } = localHost(lab);
  const mac = join(folder, 'mac');
  writeFileSync(mac, Buffer.from('cffaedfe', 'hex'));
  await expect(install(host, { ...programs, oc: mac })).rejects.toThrow(/not a Linux program/);
  await expect(install(host, { ...programs, oc: folder })).rejects.toThrow(/EISDIR/);
  // Large enough to go in several pieces.
  const old = buildStandIns(join(folder, '4.18'), '4.18.9');
  writeFileSync(old.oc, `exit\n${'#'.repeat(17 * 2 ** 20)}`, { flag: 'a' });
  await expect(install(host, { ...programs, oc: old.oc })).rejects.toThrow(/version 4.18, and the lab/);
  const elsewhere = { ...lab, manifest: { ...lab.manifest, accountId: '999999999999' } };
  await expect(install(localHost(elsewhere).host, programs)).rejects.toThrow(/is in 999999999999/);

  const VpcId = lab.manifest.vpcId;
  await ec2().createSubnet({ VpcId, CidrBlock: '10.0.0.0/28' });
  await ec2().createTags({ Resources: [VpcId], Tags: [{ Key: 'Name', Value: 'lab' }] });
  await expect(install(host, programs)).rejects.toThrow(/Nothing was made in AWS/);
  expect(lines.join('\n')).toMatch(/a tag that the installer reserves[^]*not tagged kubernetes.io/);
});

test('a cluster of another name is destroyed only when it is named', async () => {
  const lab = await deployedLab();
  const { host } = localHost(lab);
  const { GroupId } = await ec2().createSecurityGroup({
    VpcId: lab.manifest.vpcId,
    GroupName: 'a',
    Description: 'a',
  });
  await ec2().createTags({
    Resources: [GroupId],
    Tags: [{ Key: 'kubernetes.io/cluster/eks', Value: 'owned' }],
  });
  await expect(uninstall(host, programs)).rejects.toThrow(/--infra-id eks/);
  await expect(uninstall(host, { ...programs, infraId: 'ek' })).rejects.toThrow(/It has: eks/);
  expect(await uninstall(host, { ...programs, infraId: 'eks' })).toBe('Removed the cluster eks.');
});

test("the log hides the AWS key and the proxy's password", async () => {
  const { host, lines } = localHost(await deployedLab());
  const installer = join(folder, 'talker');
  writeFileSync(
    installer,
    '#!/bin/sh\necho "$0 4.19.0"; echo "$AWS_SECRET_ACCESS_KEY $HTTPS_PROXY"; [ $1 = version ]',
  );
  await expect(install(host, { ...programs, installer })).rejects.toThrow(/exit code 1/);
  expect(lines).toContain('(hidden) http://(hidden)@10.0.0.4:3128');
});
