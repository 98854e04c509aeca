import type { SshConnection } from '../../../clients/ssh/connection';

const TIMEOUT_MS = 30_000;

// Not as root, who may use the blocks that a file system reserves.
const SCRIPT = `for folder in /tmp /var/tmp "$HOME"; do
  file=$folder/.hoplab-space.$$
  problem=$( (set -C; head -c 1048576 /dev/zero >"$file") 2>&1) || echo "cannot write 1 MB to $folder: \${problem##*: }"
  rm -f "$file"
done`;

export async function writeFailure(host: SshConnection): Promise<string | undefined> {
  const { stdout } = await host.exec(SCRIPT, { timeoutMs: TIMEOUT_MS });
  return stdout.trim().replaceAll('\n', '; ') || undefined;
}
