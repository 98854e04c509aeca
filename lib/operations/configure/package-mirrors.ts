import type { SshConnection } from '../../clients/ssh/connection';
import { quote } from '../../clients/ssh/shell';
import { call, lines, runScript } from '../../hosts/shell/script';
import { MIRRORS_FOLDER, mirrorsFile } from '../../hosts/squid/config';
import { hostNamesIn } from '../../model/plan/domains';

/*
 * The servers from which hosts get packages, not the lab's host `mirror`. A client is as in lib/model/plan/clients.ts.
 *
 * A client's list on the proxy has a `# <image id>` line for each image whose mirrors it holds. An image
 * is asked once, before a tenant can log in to it, so that editing sources.list later permits nothing.
 */

export async function mirrorsOf(host: SshConnection): Promise<string[]> {
  return hostNamesIn(await runScript(host, 'list its package mirrors', ['list_mirrors']));
}

/** Gives every client the mirrors of the proxy's own image, and drops the lists of clients that left. */
export function seedMirrorCommands(
  clients: readonly string[],
  image: string,
  mirrors: readonly string[],
): string[] {
  const kept = clients.flatMap((client) => ['!', '-path', mirrorsFile(client)]);
  return [
    call('mkdir', '-p', MIRRORS_FOLDER),
    call('find', MIRRORS_FOLDER, '-type', 'f', ...kept, '-delete'),
    ...clients.map((client) => addCommand(client, image, mirrors)),
  ];
}

export async function readMirrorList(
  proxy: SshConnection,
  client: string,
): Promise<{ images: string[]; mirrors: string[] }> {
  const list = await runScript(proxy, `read the mirrors of ${client}`, [call('cat', mirrorsFile(client))]);
  return { images: list.match(/(?<=^# )\S+/gm) ?? [], mirrors: hostNamesIn(list) };
}

export async function permitMirrors(
  proxy: SshConnection,
  client: string,
  image: string,
  mirrors: readonly string[],
): Promise<void> {
  await runScript(proxy, `permit the mirrors of ${image}`, [
    // Clients are set up side by side, and each must see its own reload through.
    'exec 9>/run/hoplab-squid.lock && flock 9',
    addCommand(client, image, mirrors),
    'reload_squid',
  ]);
}

function addCommand(client: string, image: string, mirrors: readonly string[]): string {
  const file = quote(mirrorsFile(client));
  const heading = `# ${image}`;
  return `grep -qsxF ${quote(heading)} ${file} || printf %s ${quote(lines([heading, ...mirrors]))} >>${file}`;
}
