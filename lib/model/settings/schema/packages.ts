/** Where Puppet's agent and the Tentacle come from. */
import type { z } from 'zod';
import { matching, oneOf, report, section, text, type TextRule } from './fields';
import { webAddress } from './servers';

// A trailing hyphen would tell apt to remove the package.
const debianPackage = matching(
  /^[a-z0-9][a-z0-9.+-]*[a-z0-9]$/,
  'Not the name of a package.',
  'Write one name in lower case, with no options or version.',
);

const version = matching(
  /^\d[A-Za-z0-9.+~:-]*$/,
  'Not a version.',
  'Write a version or the start of one, such as 8.10.',
);

const aptWord = matching(
  /^[A-Za-z0-9][\w.-]*(\/[A-Za-z0-9][\w.-]*)*$/,
  'This does not fit in an apt source line.',
  'Write one word of letters, digits and "_.-/".',
);

const sha256 = matching(
  /^[0-9a-f]{64}$/i,
  'Not a SHA-256 digest.',
  'Write the 64 hexadecimal digits that sha256sum prints.',
);

const url = text(webAddress({ http: true })).describe("The repository's URL.");
const suite = text(aptWord).describe('The suite, such as stable or bookworm.');
const component = text(aptWord).prefault('main').describe('The component.');
const keyUrl = text(webAddress()).describe("An https URL of the repository's signing key.");

const aptSection = section({ url, suite, component, keyUrl });

/** dnf fills these in. They may stand only in the path, since squid must know the host. */
const DNF_VARIABLE = /(?<=\/\/[^/]*\/.*)\$(?=(basearch|releasever)\b)/g;

const rpmUrl: TextRule = (typed) => {
  const plain = webAddress({ http: true })(typed.replace(DNF_VARIABLE, ''));
  return typeof plain === 'string' ? typed.trim().replace(/^[^/]*\/\/[^/]*/, new URL(plain).origin) : plain;
};

const rpmSection = section({
  url: text(rpmUrl).describe("The repository's baseurl. Its path may hold $basearch and $releasever."),
  keyUrl,
  signed: oneOf(['packages', 'index'])
    .prefault('packages')
    .describe('What that key has signed, and dnf checks.'),
  package: text(debianPackage).optional().describe("The package's name there, if it differs."),
});

/** Puppet's own last open installer, 8.10, takes Windows Server 2025 for Windows 11. OpenVox continues it. */
const AGENT_MSI = 'https://downloads.voxpupuli.org/windows/openvox8/openvox-agent-8.29.0-x64.msi';
const TENTACLE_MSI = 'https://octopus.com/downloads/latest/WindowsX64/OctopusTentacle';

const name = text(debianPackage);
const msi = text(webAddress()).optional();

const agentKeys = {
  package: name.prefault('puppet-agent').describe('The name of the Linux package.'),
  version: text(version)
    .optional()
    .describe("The Linux package's version, or the start of it. The newest if left out."),
  apt: aptSection.optional().describe("An apt repository. The image's own if left out."),
  rpm: rpmSection.optional().describe("A repository for nodes with dnf. OpenVox's or Octopus's if left out."),
  msi: msi.describe(`An https URL of the Windows installer. By default ${AGENT_MSI}.`),
  sha256: text(sha256)
    .optional()
    .describe("The installer's SHA-256 digest, which is checked in place of its signature."),
};

type PackageSection = Readonly<z.output<z.ZodObject<typeof agentKeys>>>;
export type AptSource = z.output<typeof aptSection>;
export type RpmSource = z.output<typeof rpmSection>;

export interface PackageSettings extends PackageSection {
  readonly msi: string;
  /** The file names no installer, so a Windows node that has an agent keeps it. */
  readonly keepInstalled?: boolean;
}

function withInstaller(
  own: PackageSection,
  byDefault: Pick<PackageSettings, 'msi' | 'keepInstalled'>,
  context: z.RefinementCtx,
): PackageSettings {
  if (own.msi !== undefined) return { ...own, msi: own.msi };
  if (own.sha256 === undefined) return { ...own, ...byDefault };
  const message = 'The default installer changes over time, so no digest fits it for long.';
  return report(context, { message, mend: 'Give its URL in "msi" too.' }, ['sha256']);
}

export const agentSection = section(agentKeys).transform((own, context) =>
  withInstaller(own, { msi: AGENT_MSI, keepInstalled: true }, context),
);

export const tentacleSection = section({
  ...agentKeys,
  package: name.prefault('tentacle').describe('The name of the Linux package.'),
  apt: section({
    url: url.prefault('https://apt.octopus.com'),
    suite: suite.prefault('stable'),
    component,
    keyUrl: keyUrl.prefault('https://apt.octopus.com/public.key'),
  })
    .prefault({})
    .describe('The apt repository.'),
  msi: msi.describe(`An https URL of the Windows installer. By default ${TENTACLE_MSI}.`),
}).transform((own, context) => withInstaller(own, { msi: TENTACLE_MSI }, context));
