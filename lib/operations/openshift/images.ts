/** Where the cluster's images come from: logins, mirrors, and the mirrors' CAs. */
import { mapValues, uniq } from 'es-toolkit';
import { InputError } from '../../base/errors';
import { describeSource, readCertificates, type Source } from '../../base/sources';
import { registryLogin, registryName } from '../../hosts/registry/client';
import { parseImage } from '../../hosts/registry/images';
import { type Login, readLogins } from '../../hosts/registry/pull-secret';
import { OPENSHIFT_CLIENT } from '../../model/plan/names';
import { namesServer } from '../../model/settings/schema/openshift';
import type { DeployedLab } from '../../model/stored/manifest';
import { openshiftOf } from './settings';

/** The release's two repositories at quay.io, and where `oc mirror` puts each. A plain copy keeps the path. */
const RELEASE_PATHS = {
  'openshift-release-dev/ocp-release': 'openshift/release-images',
  'openshift-release-dev/ocp-v4.0-art-dev': 'openshift/release',
};

interface Mirrored {
  readonly source: string;
  /** In the order in which they are tried. */
  readonly mirrors: readonly string[];
}

export function pullSecret(lab: DeployedLab): string {
  const { registry } = lab.manifest.plan;
  const auths = installerLogins(openshiftOf(lab).pullSecret);
  if (!registry) return JSON.stringify({ auths });
  const { user, password } = registryLogin(lab, registry, OPENSHIFT_CLIENT);
  const auth = Buffer.from(`${user}:${password}`).toString('base64');
  return JSON.stringify({ auths: { ...auths, [registryName(registry.server)]: { auth } } });
}

export function imageDigestSources(lab: DeployedLab): Mirrored[] | undefined {
  const release = Object.entries(lab.manifest.plan.registry ? RELEASE_PATHS : {}).map(
    ([path, copy]): [string, string[]] => [`quay.io/${path}`, [copy, path]],
  );
  const sources = withServers(lab, { ...Object.fromEntries(release), ...listedMirrors(lab) });
  return sources.length > 0 ? sources : undefined;
}

/** Job pods name their images by tag, for which install-config.yaml has no key. */
export function imageTagMirrors(lab: DeployedLab): Mirrored[] {
  return withServers(lab, listedMirrors(lab));
}

/** By source, the copies of `registry.images` and those that `openshift.mirrors` names. */
function listedMirrors(lab: DeployedLab): Record<string, string[]> {
  const { registry } = lab.manifest.plan;
  const copied = (registry && 'images' in registry ? registry.images : []).map(parseImage);
  return {
    ...Object.fromEntries(
      copied.map((image) => [`${image.registry}/${image.repository}`, [image.repository]]),
    ),
    ...mapValues(openshiftOf(lab).mirrors, (mirror) => [mirror]),
  };
}

function withServers(
  { manifest: { plan } }: DeployedLab,
  copies: Readonly<Record<string, string[]>>,
): Mirrored[] {
  const withServer = (mirror: string): string => {
    if (namesServer(mirror)) return mirror;
    if (plan.registry) return `${registryName(plan.registry.server)}/${mirror}`;
    throw new InputError(
      `openshift.mirrors: "${mirror}" names no server, and the lab has no registry. Start it with its server.`,
    );
  };
  return Object.entries(copies).map(([source, mirrors]) => ({ source, mirrors: mirrors.map(withServer) }));
}

export function trustBundle(lab: DeployedLab): string | undefined {
  const { plan, registry: own } = lab.manifest;
  const { mirrorCa } = openshiftOf(lab);
  const outsideCa = plan.registry && 'user' in plan.registry ? plan.registry.ca : undefined;
  const certificates = [
    ...(own ? [own.ca.trim()] : []),
    ...(outsideCa ? readCertificates(outsideCa, "The registry's CA") : []),
    ...(mirrorCa ? readCertificates(mirrorCa, "The mirrors' CA") : []),
  ];
  return certificates.length > 0 ? `${uniq(certificates).join('\n')}\n` : undefined;
}

/** The installer takes no other kind of login than `auth`. */
function installerLogins(source: Source): Record<string, Login> {
  const logins = readLogins(source, 'openshift.pullSecret');
  if (Object.values(logins).every(({ auth }) => auth)) return logins;
  throw new InputError(
    `openshift.pullSecret in ${describeSource(source)} has an entry with no "auth". ` +
      'Download yours from https://console.redhat.com/openshift/install/pull-secret.',
  );
}
