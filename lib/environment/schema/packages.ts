/** Where Puppet's agent and the Tentacle come from. */
import type { z } from 'zod';
import type { AptSource, PackageSettings } from '../../model/settings/types';
import { matching, report, section, text } from './fields';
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

function packageSection(
  name: string,
  msi: string,
  apt: z.ZodType<AptSource | undefined>,
  whenDefault: Pick<PackageSettings, 'keepInstalled'> = {},
): z.ZodType<PackageSettings> {
  return section({
    package: text(debianPackage).prefault(name).describe('The name of the Linux package.'),
    version: text(version)
      .optional()
      .describe("The Linux package's version, or the start of it. The newest if left out."),
    apt,
    msi: text(webAddress()).optional().describe(`An https URL of the Windows installer. By default ${msi}.`),
    sha256: text(sha256)
      .optional()
      .describe("The installer's SHA-256 digest, which is checked in place of its signature."),
  }).transform((own, context) => {
    if (own.msi !== undefined) return { ...own, msi: own.msi };
    if (own.sha256 === undefined) return { ...own, msi, ...whenDefault };
    const fault = {
      message: 'The default installer changes over time, so no digest fits it for long.',
      mend: 'Give its URL in "msi" too.',
    };
    return report(context, fault, ['sha256']);
  });
}

/** Puppet's own last open installer, 8.10, takes Windows Server 2025 for Windows 11. OpenVox continues it. */
export const agentSection = packageSection(
  'puppet-agent',
  'https://downloads.voxpupuli.org/windows/openvox8/openvox-agent-8.29.0-x64.msi',
  section({ url, suite, component, keyUrl })
    .optional()
    .describe("An apt repository. The image's own if left out."),
  { keepInstalled: true },
);

export const tentacleSection = packageSection(
  'tentacle',
  'https://octopus.com/downloads/latest/WindowsX64/OctopusTentacle',
  section({
    url: url.prefault('https://apt.octopus.com'),
    suite: suite.prefault('stable'),
    component,
    keyUrl: keyUrl.prefault('https://apt.octopus.com/public.key'),
  })
    .prefault({})
    .describe('The apt repository.'),
);
