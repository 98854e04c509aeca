import { isIP } from 'node:net';
import type { SshConnection } from '../../clients/ssh/connection';
import { quote } from '../../clients/ssh/shell';

const TIMEOUT_MS = 30_000;
const VERSIONS = { ipv4: 4, ipv6: 6 } as const;

/** A name's first address of a family. It asks as a Linux host's programs do: for both, and through any cache. */
export async function lookUp(
  host: SshConnection,
  name: string,
  family: keyof typeof VERSIONS,
): Promise<string | undefined> {
  const { stdout } = await host.exec(`getent ahosts ${quote(name)}`, { timeoutMs: TIMEOUT_MS });
  return stdout.split(/\s+/).find((word) => isIP(word) === VERSIONS[family]);
}
