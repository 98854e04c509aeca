import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Route53 } from '@aws-sdk/client-route-53';
import { clientSettings } from '../../../../lib/clients/aws/client';
import { LOGIN_FILE } from '../../../../lib/hosts/registry/client';
import { install } from '../../../../lib/operations/openshift/install';
import { findClusters } from '../../../../lib/operations/openshift/living-clusters';
import { vpcOf } from '../../../../lib/operations/openshift/metadata';
import { clusterFile } from '../../../../lib/operations/openshift/settings';
import { uninstall } from '../../../../lib/operations/openshift/uninstall';
import { buildStandIns } from '../../../../sandbox/openshift/build';
import { sampleImage, withRegistry } from '../../../../sandbox/setup/sample-registry';
import { scratchFolder } from '../../../support/folders';
import { serveHttps } from '../../../support/https';
import { deployedLab, ec2, localHost, SECRET_KEY, useMoto } from './local-host';
import { DISCONNECTED } from './support';

// From internal/pkg/release/const.go of oc-mirror.
const OC_MIRROR_PATHS = ['openshift/release-images', 'openshift/release'];
const LOGIN = btoa('_openshift:pull_openshift');
const DIGEST = sampleImage().get('manifests/latest').digest;

const folder = scratchFolder();
const programs = buildStandIns(join(folder, 'programs'), '4.19.3');
useMoto();
process.env.HOPLAB_HOME = join(folder, 'home');
const route53 = () => new Route53(clientSettings({ region: 'us-east-1' }));
let registry, repositories;

// Each of its repositories holds the sample image, which is also the stand-in's release.
beforeAll(async () => {
  const serve = withRegistry(() => undefined);
  registry = await serveHttps((request, response) => {
    if (request.headers.authorization !== `Basic ${LOGIN}`) return response.writeHead(401).end();
    const held = repositories.find((path) => new RegExp(`^/v2/${path}/(manifests|blobs)/`).test(request.url));
    if (held) request.url = request.url.replace(held, 'prometheus/busybox');
    serve(request, response);
  });
});
afterAll(() => registry.server.close());
beforeEach(() => rmSync(process.env.HOPLAB_HOME, { recursive: true, force: true }));

/** With the registry's login and CA where the deploy leaves them. */
async function disconnected(openshift = {}, images = []) {
  const lab = await deployedLab(
    { credentialsMode: 'passthrough', ...openshift },
    { ...DISCONNECTED, registry: { images } },
  );
  lab.manifest.plan.registry.server = { host: '127.0.0.1', port: registry.port };
  lab.manifest.registry.ca = registry.ca;
  const local = localHost(lab);
  const logins = join(local.disk, 'root', LOGIN_FILE);
  mkdirSync(dirname(logins), { recursive: true });
  writeFileSync(logins, JSON.stringify({ auths: { [`127.0.0.1:${registry.port}`]: { auth: LOGIN } } }));
  writeFileSync((local.env.SSL_CERT_FILE = join(local.disk, 'ca.crt')), registry.ca);
  return { lab, local };
}

async function appsRecords() {
  const { HostedZones } = await route53().listHostedZones({});
  const lists = HostedZones.map(({ Id }) => route53().listResourceRecordSets({ HostedZoneId: Id }));
  return (await Promise.all(lists)).flatMap(({ ResourceRecordSets }) =>
    ResourceRecordSets.filter(({ Name }) => Name.includes('.apps.')),
  );
}

test("from oc mirror's paths, an install ends unattended, pods pull, and uninstall takes the record along", async () => {
  const pulls = [
    'quay.io/ansible/awx-ee:latest',
    `docker.io/library/busybox@${DIGEST}`,
    'ghcr.io/corp/ee:latest',
  ];
  repositories = [...OC_MIRROR_PATHS, 'ansible/awx-ee', 'library/busybox', 'copies/ee', 'other/image'];
  const { local } = await disconnected({ mirrors: { 'ghcr.io/corp': 'copies' } }, [
    pulls[0],
    `docker.io/busybox@${DIGEST}`,
  ]);
  writeFileSync(
    join(local.memory, 'openshift-stand-in', 'pull'),
    `${pulls.join(' ')} quay.io/other/image:latest`,
  );
  // Another lab's cluster of the same name.
  const VPCId = (await ec2().createVpc({ CidrBlock: '10.9.0.0/16' })).Vpc.VpcId;
  await route53().createHostedZone({
    Name: 'dev.example.com',
    CallerReference: 'other',
    VPC: { VPCId, VPCRegion: 'us-east-1' },
    HostedZoneConfig: { Comment: 'other', PrivateZone: true },
  });

  expect(await install(local.host, programs)).toContain('Console: ');
  expect(local.lines.flatMap((line) => /(Pulled|ImagePullBackOff): .*/.exec(line)?.[0] ?? [])).toEqual([
    ...pulls.map((image) => `Pulled: ${image}`),
    'ImagePullBackOff: quay.io/other/image:latest',
  ]);
  expect(await appsRecords()).toMatchObject([
    { Type: 'CNAME', ResourceRecords: [{ Value: expect.stringMatching(/^internal-dev-.*elb/) }] },
  ]);
  await uninstall(local.host, {});
  expect(await appsRecords()).toEqual([]);
});

test('a record that cannot be written is spelt out, and the next run writes it', async () => {
  repositories = ['openshift-release-dev/ocp-release', 'openshift-release-dev/ocp-v4.0-art-dev'];
  const { local } = await disconnected();
  const curl = join(local.disk, 'bin', 'curl');
  writeFileSync(curl, '#!/bin/sh\necho "AccessDenied $*"; exit 22', { mode: 0o755 });
  const [hold, fail] = ['hold', 'fail'].map((name) => join(local.memory, 'openshift-stand-in', name));
  writeFileSync(hold, '');
  writeFileSync(fail, '6 6');
  local.onLine = (line) => /AccessDenied/.test(line) && rmSync(hold);
  await expect(install(local.host, programs)).rejects.toThrow(/is not ready yet/);
  expect(local.lines.join('\n')).toMatch(
    /\*\.apps\.dev\.example\.com as a CNAME to internal-dev-[^]*AccessDenied/,
  );
  // The log would hide the key, had it been among curl's arguments.
  expect(local.lines.find((line) => /AccessDenied/.test(line))).not.toMatch(
    new RegExp(`hidden|${SECRET_KEY}`),
  );

  rmSync(curl);
  expect(await install(local.host, {})).toContain('Console: ');
  await uninstall(local.host, {});
});

test('a registry without the release stops the install with nothing made', async () => {
  repositories = [];
  const { lab, local } = await disconnected();
  await expect(install(local.host, programs)).rejects.toThrow(
    new RegExp(`release .*${DIGEST}[^]*404 to /v2/openshift/release-images/[^]*oc mirror`),
  );
  expect(await findClusters(vpcOf(lab))).toEqual([]);
});

test("a failed bootstrap's logs are kept for their owner alone, also after uninstall", async () => {
  // The release is there, and its components are not.
  repositories = [OC_MIRROR_PATHS[0]];
  const { lab, local } = await disconnected();
  const file = clusterFile(lab, 'log-bundle.tar.gz');
  await expect(install(local.host, programs)).rejects.toThrow(
    new RegExp(`exit code 5[^]*${file}.* may hold secrets`),
  );
  const onHost = join(local.disk, 'lib', 'hoplab', 'openshift', 'log-bundle.tar.gz');
  expect([file, onHost].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o600]);
  await uninstall(local.host, {});
  expect(readdirSync(dirname(file)).sort()).toEqual(['.gitignore', 'log-bundle.tar.gz']);
  expect(execFileSync('tar', ['-xzOf', file], { encoding: 'utf8' })).toContain('Creating infrastructure');
});
