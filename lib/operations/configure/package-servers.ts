import type { SshConnection } from '../../clients/ssh/connection';
import { quote } from '../../clients/ssh/shell';
import { call, deleteOthers, lines, runScript } from '../../hosts/shell/script';
import { PACKAGE_SERVERS_FOLDER, packageServersFile } from '../../hosts/squid/config';
import { hostNamesIn } from '../../model/plan/domains';

/** Gives every client the package servers of the proxy's own image, and drops the lists of clients that left. */
export function seedPackageServerCommands(
  clients: readonly string[],
  image: string,
  packageServers: readonly string[],
): string[] {
  return [
    call('mkdir', '-p', PACKAGE_SERVERS_FOLDER),
    deleteOthers(PACKAGE_SERVERS_FOLDER, '-path', clients.map(packageServersFile)),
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
