import type { z } from 'zod';
import { instanceType } from './aws';
import { MAX_RANGES } from './company';
import { domainName, withPlainServer } from './domains';
import {
  byName,
  flag,
  integer,
  list,
  matching,
  oneOf,
  section,
  text,
  type TextRule,
  withNormalKeys,
} from './fields';
import { type HostDefaults, type Machine, machineKeys, toServiceMachine } from './machine';
import { plainName } from './names';
import { allowlist } from './proxy';
import { ipv4Range } from './ranges';
import { source } from './source';

/** The installer runs an API server of its own, and unpacks about 2 GB. */
const INSTALLER = { size: 't3.medium', diskGb: 20 };
/** The first with `imageDigestSources`. */
const OLDEST_MINOR = 14;
const MODES = { mint: 'Mint', passthrough: 'Passthrough', manual: 'Manual' } as const;

const version: TextRule = (typed) => {
  const minor = /^v?4\.([1-9]\d?)(\.\d+)?$/.exec(typed.trim())?.[1];
  if (Number(minor) >= OLDEST_MINOR) return `4.${minor}`;
  return {
    message: `Not a version from 4.${OLDEST_MINOR} on.`,
    mend: 'Write that of your openshift-install, such as 4.19.',
  };
};

const repository = withPlainServer(
  matching(
    /^[a-z0-9][a-z0-9.-]*(:\d+)?(\/[a-z0-9][a-z0-9._-]*)*$/,
    'Not the name of a repository.',
    'Write it with no scheme, tag or digest, such as quay.io/openshift-release-dev/ocp-release.',
  ),
);

/** As container tools tell a server from a path. */
export const namesServer = (name: string): boolean => /^([^/]*[.:]|localhost(\/|$))/.test(name);

export const openshiftSection = section({
  version: text(version)
    .describe("The installer's version, such as 4.19.")
    .meta({ type: ['string', 'number'] }),
  name: text(plainName).optional().describe("The cluster's name; the lab's if left out."),
  baseDomain: text(domainName).describe("What follows the cluster's name in its DNS names."),
  pullSecret: source.prefault('pull-secret.json').describe('The pull secret from Red Hat.'),
  sshKey: source.optional().describe("A public key for the cluster's machines."),
  serviceEndpoints: flag.prefault(false).describe('Whether install-config names the VPC endpoints.'),
  credentialsMode: oneOf(['mint', 'passthrough', 'manual'])
    .optional()
    .describe('How the cluster gets its AWS credentials.'),
  allow: allowlist.describe("Domains that the cluster may reach on top of Red Hat's, AWS's and the lab's."),
  companyRanges: list(text(ipv4Range), { max: MAX_RANGES })
    .prefault([])
    .describe('The parts of company.ranges that the cluster may call, and be called from.'),
  mirrors: byName(repository, text(repository)).prefault({}).describe('From each repository to its copy.'),
  mirrorCa: source.optional().describe("The CA of mirrors other than the lab's registry."),
  clusterNetwork: text(ipv4Range).prefault('10.128.0.0/14').describe("The pods' range."),
  serviceNetwork: text(ipv4Range).prefault('172.30.0.0/16').describe("The services' range."),
  controlPlaneSize: text(instanceType).optional().describe("The control plane's instance type."),
  workerSize: text(instanceType).optional().describe("The workers' instance type."),
  workers: integer(0, 100).prefault(3).describe('How many workers.'),
  installer: section(machineKeys).prefault({}).describe('The host on which the installer runs.'),
});

type OpenShiftSection = z.output<typeof openshiftSection>;

export interface OpenShiftSettings extends Omit<OpenShiftSection, 'credentialsMode'> {
  readonly name: string;
  readonly credentialsMode?: (typeof MODES)[keyof typeof MODES];
  readonly installer: Machine;
}

export function toOpenShift(
  { name, credentialsMode, installer, ...rest }: OpenShiftSection,
  lab: HostDefaults & { name: string },
): OpenShiftSettings {
  return {
    ...rest,
    mirrors: withNormalKeys(repository, rest.mirrors),
    name: name ?? lab.name,
    ...(credentialsMode && { credentialsMode: MODES[credentialsMode] }),
    installer: toServiceMachine(installer, { ...lab.defaults, ...INSTALLER }, lab.entry),
  };
}
