import type { SshConnection } from '../../../clients/ssh/connection';
import { quote } from '../../../clients/ssh/shell';
import { hostNamesIn } from '../../../model/plan/domains';
import type { PackageSettings } from '../../../model/settings/types';
import { call, runScript } from '../../shell/script';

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

/*
 * The servers from which hosts get packages. A client is as in lib/model/plan/clients.ts.
 *
 * A client's list on the proxy has a `# <image id>` line for each image whose package servers it holds. An image
 * is asked once, before a tenant can log in to it, so that editing sources.list later permits nothing.
 */

export async function packageServersOf(host: SshConnection): Promise<string[]> {
  return hostNamesIn(await runScript(host, 'list its package servers', ['list_mirrors']));
}
