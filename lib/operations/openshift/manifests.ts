import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, messageOf } from '../../base/errors';
import { clusterDomain } from '../../model/plan/cluster';
import { layoutOf } from '../../model/plan/layout';
import type { DeployedLab } from '../../model/stored/manifest';
import { imageTagMirrors } from './images';
import type { RunFiles } from './runs';
import { openshiftOf } from './settings';

const MANIFEST = /\.(ya?ml|json)$/;
const SIGNING_KEY = 'tls/bound-service-account-signing-key.key';

/** A folder of manifests, or ccoctl's output, with `manifests/` and `tls/`. run.sh adds `extra/` to the installer's. */
export function readManifests(folder: string): RunFiles {
  const inner = existsSync(join(folder, 'manifests')) ? join(folder, 'manifests') : folder;
  const files: Record<string, Buffer> = {};
  try {
    for (const name of readdirSync(inner).filter((name) => MANIFEST.test(name))) {
      files[`extra/manifests/${name}`] = readFileSync(join(inner, name));
    }
    if (Object.keys(files).length === 0) throw new Error(`${inner} has no .yaml, .yml or .json file`);
    const key = join(folder, SIGNING_KEY);
    if (existsSync(key)) files[`extra/${SIGNING_KEY}`] = readFileSync(key);
    else if ('extra/manifests/cluster-authentication-02-config.yaml' in files) {
      throw new Error(`these manifests set an issuer of tokens, and ${key} is missing`);
    }
  } catch (error) {
    throw new InputError(
      `--manifests: ${messageOf(error)}. Give ccoctl's output folder, or one of manifests.`,
    );
  }
  return files;
}

/** What a disconnected cluster needs beyond install-config.yaml. */
export function ownManifests(lab: DeployedLab): Record<string, string> {
  if (layoutOf(lab.manifest.plan).hasInternet) return {};
  const manifest = (kind: string, name: string, spec: object): string =>
    JSON.stringify({ apiVersion: 'config.openshift.io/v1', kind, metadata: { name }, spec });
  const mirrors = imageTagMirrors(lab);
  return {
    // It cannot call Route 53. Told of no zone, its ingress operator does not wait for that.
    'extra/manifests/cluster-dns-02-config.yml': manifest('DNS', 'cluster', {
      baseDomain: clusterDomain(openshiftOf(lab)),
    }),
    ...(mirrors.length > 0 && {
      'extra/manifests/hoplab-image-tag-mirrors.yml': manifest('ImageTagMirrorSet', 'hoplab', {
        imageTagMirrors: mirrors,
      }),
    }),
  };
}
