import type { SshConnection } from '../../../clients/ssh/connection';
import { quote } from '../../../clients/ssh/shell';
import { hostNamesIn } from '../../../model/plan/domains';
import type { RpmSource } from '../../../model/settings/schema/packages';
import { call, runScript } from '../../shell/script';
import type { InstallSpec } from '../types';

/** `byDefault` is for a host with dnf, if the file names no rpm repository and the image cannot supply the package. */
export function installCommands(
  { package: { package: name, version, apt, rpm }, proxyUrl, disconnected }: InstallSpec,
  byDefault: RpmSource,
): string[] {
  const install = (as = name): string =>
    version === undefined ? call('install_packages', as) : call('install_version', as, version);
  const add = (...words: [string, ...string[]]): string => `https_proxy=${quote(proxyUrl)} ${call(...words)}`;
  const from = ({ url, keyUrl, signed, package: as }: RpmSource): string =>
    `${add('add_rpm_source', name, keyUrl, url, signed)}; ${install(as)}`;
  const imageHasIt = call('image_supplies', name, ...(version === undefined ? [] : [version]));
  return [
    'if command -v apt-get >/dev/null; then',
    ...(apt ? [add('add_apt_source', name, apt.keyUrl, apt.url, apt.suite, apt.component)] : []),
    install(),
    ...(rpm || disconnected ? [] : [`elif ${imageHasIt}; then`, install()]),
    'else',
    disconnected ? install() : from(rpm ?? byDefault),
    'fi >&2',
  ];
}

/*
 * The servers from which hosts get packages. A client is as in lib/model/plan/clients.ts.
 *
 * A client's list on the proxy has a `# <image id>` line for each image whose package servers it holds. An image
 * is asked once, before a tenant can log in to it, so that editing sources.list later permits nothing.
 */

export async function packageServersOf(host: SshConnection): Promise<string[]> {
  return hostNamesIn(await runScript(host, 'list its package servers', ['list_mirrors']));
}
