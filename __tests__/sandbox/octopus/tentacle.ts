import { type ChildProcessWithoutNullStreams, spawn, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildTentaclePackage } from '../../../sandbox/octopus/tentacle-package';
import { run } from '../../../sandbox/run';

/** Builds the package and unpacks it in `folder`. Returns the program's path. */
export async function unpackTentacle(folder: string): Promise<string> {
  const pool = join(folder, 'pool');
  await buildTentaclePackage(pool);
  await run('dpkg-deb', ['--extract', ...readdirSync(pool).map((name) => join(pool, name)), folder]);
  return join(folder, 'opt/octopus/tentacle/Tentacle');
}

/** The instance "lab", with an /etc of its own and a systemctl that only prints its arguments. */
export class LocalTentacle {
  readonly etc: string;
  readonly config: string;
  private readonly env: NodeJS.ProcessEnv;

  constructor(
    private readonly program: string,
    folder: string,
  ) {
    this.etc = mkdtempSync(join(folder, 'etc-'));
    this.config = join(this.etc, 'lab.config');
    this.env = { ...process.env, TENTACLE_ETC: this.etc, PATH: `${this.etc}:${process.env.PATH}` };
    mkdirSync(join(this.etc, 'systemd/system'), { recursive: true });
    writeFileSync(join(this.etc, 'systemctl'), '#!/bin/sh\necho "$@"\n', { mode: 0o755 });
    this.must(`create-instance --config ${this.config}`);
  }

  attempt(line: string): { status: number | null; stdout: string; stderr: string } {
    const [command = '', ...flags] = line.split(' ');
    return spawnSync(this.program, [command, '--instance=lab', ...flags], {
      env: this.env,
      encoding: 'utf8',
      timeout: 30_000,
    });
  }

  must(line: string): string {
    const { status, stdout, stderr } = this.attempt(line);
    if (status !== 0) throw new Error(`Tentacle ${line} failed: ${stderr}`);
    return stdout;
  }

  subscription(): string | undefined {
    return /"SubscriptionId":"([^"]+)"/.exec(readFileSync(this.config, 'utf8'))?.[1];
  }

  startAgent(): ChildProcessWithoutNullStreams {
    return spawn(this.program, ['agent', '--instance', 'lab'], { env: this.env, timeout: 60_000 });
  }
}
