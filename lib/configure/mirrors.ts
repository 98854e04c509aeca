import { mirrorsFile, MIRRORS_FOLDER } from '../squid/config';
import { hostNamesIn } from '../squid/domains';
import type { SshConnection } from '../ssh/connection';
import { quote } from '../ssh/shell';
import { call, lines, runScript } from './script';

/*
 * A tenant's list on the proxy has a `# <image id>` line for each image whose mirrors it holds. An image
 * is asked once, before the tenant can log in to it, so that editing sources.list later permits nothing.
 */

export async function mirrorsOf(host: SshConnection): Promise<string[]> {
  return hostNamesIn(await runScript(host, 'list its package mirrors', ['list_mirrors']));
}

/** Gives every tenant the mirrors of the proxy's own image, and drops the lists of tenants that left. */
export function seedMirrorCommands(
  tenants: readonly string[],
  image: string,
  mirrors: readonly string[],
): string[] {
  const kept = tenants.flatMap((tenant) => ['!', '-path', mirrorsFile(tenant)]);
  return [
    call('mkdir', '-p', MIRRORS_FOLDER),
    call('find', MIRRORS_FOLDER, '-type', 'f', ...kept, '-delete'),
    ...tenants.map((tenant) => addCommand(tenant, image, mirrors)),
  ];
}

export async function readMirrorList(
  proxy: SshConnection,
  tenant: string,
): Promise<{ images: string[]; mirrors: string[] }> {
  const list = await runScript(proxy, `read the mirrors of ${tenant}`, [call('cat', mirrorsFile(tenant))]);
  return { images: list.match(/(?<=^# )\S+/gm) ?? [], mirrors: hostNamesIn(list) };
}

export async function permitMirrors(
  proxy: SshConnection,
  tenant: string,
  image: string,
  mirrors: readonly string[],
): Promise<void> {
  await runScript(proxy, `permit the mirrors of ${image}`, [
    // Tenants are set up side by side, and each must see its own reload through.
    'exec 9>/run/hoplab-squid.lock && flock 9',
    addCommand(tenant, image, mirrors),
    'reload_squid',
  ]);
}

function addCommand(tenant: string, image: string, mirrors: readonly string[]): string {
  const file = quote(mirrorsFile(tenant));
  const heading = `# ${image}`;
  return `grep -qsxF ${quote(heading)} ${file} || printf %s ${quote(lines([heading, ...mirrors]))} >>${file}`;
}
