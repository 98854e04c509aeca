import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import { waitFor } from './run';
import { stateDir } from './state';

/** Where cgroup v2 is mounted: the second place is that of hybrid hosts. */
export function cgroupMount(): string | undefined {
  return ['/sys/fs/cgroup', '/sys/fs/cgroup/unified'].find((dir) =>
    existsSync(join(dir, 'cgroup.controllers')),
  );
}

/** The cgroup that holds every process of this sandbox, with a child per guest. */
export function sandboxCgroup(): string {
  const suffix = createHash('sha256').update(stateDir()).digest('hex').slice(0, 8);
  return join(cgroupMount() ?? '/sys/fs/cgroup', `hoplab-sandbox-${suffix}`);
}

/** A cgroup and those below it, deepest first. */
function subtree(cgroup: string): string[] {
  const children = readdirSync(cgroup, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return [...children.flatMap((child) => subtree(join(cgroup, child.name))), cgroup];
}

export function processesOf(cgroup: string): number[] {
  const file = join(cgroup, 'cgroup.procs');
  return existsSync(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean).map(Number) : [];
}

/** Waits for a cgroup's processes to be gone, then removes it. */
export async function removeCgroup(cgroup: string): Promise<void> {
  if (!existsSync(cgroup)) return;
  await waitFor(`the processes in ${cgroup} to end`, 30_000, () =>
    readFileSync(join(cgroup, 'cgroup.events'), 'utf8').includes('populated 0'),
  );
  for (const dir of subtree(cgroup)) rmdirSync(dir);
}
