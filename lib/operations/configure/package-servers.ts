import type { SshConnection } from '../../clients/ssh/connection';
import { quote } from '../../clients/ssh/shell';
import { call, lines, runScript } from '../../hosts/shell/script';
import { PACKAGE_SERVERS_FOLDER, packageServersFile } from '../../hosts/squid/config';
import { hostNamesIn } from '../../model/plan/domains';

/*
 * The servers from which hosts get packages. A client is as in lib/model/plan/clients.ts.
 *
 * A client's list on the proxy has a `# <image id>` line for each image whose package servers it holds. An image
 * is asked once, before a tenant can log in to it, so that editing sources.list later permits nothing.
 */

export async function packageServersOf(host: SshConnection): Promise<string[]> {
  return hostNamesIn(await runScript(host, 'list its package servers', ['list_mirrors']));
}

/** Gives every client the package servers of the proxy's own image, and drops the lists of clients that left. */
export function seedPackageServerCommands(
  clients: readonly string[],
  image: string,
  packageServers: readonly string[],
): string[] {
  const kept = clients.flatMap((client) => ['!', '-path', packageServersFile(client)]);
  return [
    call('mkdir', '-p', PACKAGE_SERVERS_FOLDER),
    call('find', PACKAGE_SERVERS_FOLDER, '-type', 'f', ...kept, '-delete'),
    ...clients.map((client) => addCommand(client, image, packageServers)),
  ];
}

export async function readPackageServers(
  proxy: SshConnection,
  client: string,
): Promise<{ images: string[]; packageServers: string[] }> {
  const list = await runScript(proxy, `read the package servers of ${client}`, [
    call('cat', packageServersFile(client)),
  ]);
  return { images: list.match(/(?<=^# )\S+/gm) ?? [], packageServers: hostNamesIn(list) };
}

export async function permitPackageServers(
  proxy: SshConnection,
  client: string,
  image: string,
  packageServers: readonly string[],
): Promise<void> {
  await runScript(proxy, `permit the package servers of ${image}`, [
    // Clients are set up side by side, and each must see its own reload through.
    'exec 9>/run/hoplab-squid.lock && flock 9',
    addCommand(client, image, packageServers),
    'reload_squid',
  ]);
}

function addCommand(client: string, image: string, packageServers: readonly string[]): string {
  const file = quote(packageServersFile(client));
  const heading = `# ${image}`;
  return `grep -qsxF ${quote(heading)} ${file} || printf %s ${quote(lines([heading, ...packageServers]))} >>${file}`;
}
