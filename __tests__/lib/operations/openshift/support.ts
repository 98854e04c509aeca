import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { installConfig } from '../../../../lib/operations/openshift/install-config';
import { scratchFolder } from '../../../support/folders';
import { localCertificate } from '../../../support/https';
import { labOf } from '../../../support/plans';

export const PULL_SECRET = JSON.stringify({
  auths: { 'quay.io': { auth: 'cmVkOmhhdA==', email: 'a@example.com' } },
});
export const SSH_KEY = `ssh-ed25519 ${Buffer.from(`\0\0\0\vssh-ed25519\0\0\0 ${'k'.repeat(32)}`).toString('base64')}`;
export const TLS = localCertificate();
export const CA = TLS.cert.replaceAll('\r', '');

const folder = scratchFolder();
let sources = 0;

/** A source that leads to a file with this content. */
export function sourceOf(content) {
  const variable = `HOPLAB_TEST_SOURCE_${sources++}`;
  process.env[variable] = join(folder, variable);
  writeFileSync(process.env[variable], content);
  return { variable };
}

export function clusterLab(openshift = {}, settings = {}) {
  const lab = labOf({
    openshift: {
      version: '4.19',
      baseDomain: 'example.com',
      pullSecret: sourceOf(PULL_SECRET),
      ...openshift,
    },
    ...settings,
  });
  if (lab.manifest.registry) lab.manifest.registry.ca = CA;
  return lab;
}

export const configOf = (openshift, settings) =>
  parse(installConfig(clusterLab(openshift, settings)).text, { version: '1.1' });

export const DISCONNECTED = { egress: 'disconnected', proxy: undefined, registry: {} };

/** Between them, these use every key that hoplab writes. */
export function everyConfig(version) {
  const full = {
    version,
    sshKey: sourceOf(SSH_KEY),
    serviceEndpoints: true,
    credentialsMode: 'manual',
    controlPlaneSize: 'm6i.2xlarge',
    workerSize: 'm6i.xlarge',
    mirrors: { 'registry.redhat.io/ubi9': 'mirror.example.com/ubi9' },
    mirrorCa: sourceOf(CA),
  };
  return [
    configOf({ version }),
    configOf(full, { tags: { team: 'no', 'openshift.io/x': 'y' } }),
    configOf(full, DISCONNECTED),
  ];
}
