/** Where Puppet's agent and the Tentacle come from. */
import type { z } from 'zod';
import type { AptSource, PackageSettings } from '../types';
import { matching, section, text } from './fields';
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

const url = text(webAddress({ http: true })).describe("The repository's URL.");
const suite = text(aptWord).describe('The suite, such as stable or bookworm.');
const component = text(aptWord).prefault('main').describe('The component.');
const keyUrl = text(webAddress()).describe("An https URL of the repository's signing key.");

function packageSection(
  name: string,
  msi: string,
  apt: z.ZodType<AptSource | undefined>,
): z.ZodType<PackageSettings> {
  return section({
    package: text(debianPackage).prefault(name).describe('The name of the Linux package.'),
    version: text(version)
      .optional()
      .describe("The Linux package's version, or the start of it. The newest if left out."),
    apt,
    msi: text(webAddress()).prefault(msi).describe('An https URL of the Windows installer.'),
  });
}

export const agentSection = packageSection(
  'puppet-agent',
  'https://downloads.puppet.com/windows/puppet8/puppet-agent-x64-latest.msi',
  section({ url, suite, component, keyUrl })
    .optional()
    .describe("An apt repository. The image's own if left out."),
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
