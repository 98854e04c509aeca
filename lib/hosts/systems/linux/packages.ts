import { quote } from '../../../clients/ssh/shell';
import type { PackageSettings } from '../../../model/settings/types';
import { call } from '../../shell/script';

export function installCommands(
  { package: name, version, apt }: PackageSettings,
  proxyUrl: string,
): string[] {
  return [
    ...(apt
      ? [
          `https_proxy=${quote(proxyUrl)} ${call('add_apt_source', name, apt.keyUrl, apt.url, apt.suite, apt.component)}`,
        ]
      : []),
    version === undefined ? call('install_packages', name) : call('install_version', name, version),
  ].map((command) => `${command} >&2`);
}
