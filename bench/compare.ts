import { execFileSync, type ExecFileSyncOptions } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export const ROOT = join(__dirname, '..');
export const NODES = 40;

export interface Comparison {
  readonly title: string;
  readonly target: number;
  /** Seconds, one for each round. */
  readonly ours: readonly number[];
  readonly baseline: readonly number[];
}

/** Takes turns, so that a busy moment on the machine costs both sides alike. */
export function compare(
  rounds: number,
  ours: () => unknown,
  baseline: () => unknown,
): Pick<Comparison, 'ours' | 'baseline'> {
  const time = (work: () => unknown): number => {
    const started = performance.now();
    work();
    return (performance.now() - started) / 1000;
  };
  const pairs = Array.from({ length: rounds }, () => ({ ours: time(ours), baseline: time(baseline) }));
  return { ours: pairs.map((pair) => pair.ours), baseline: pairs.map((pair) => pair.baseline) };
}

export function formatComparison({ title, target, ours, baseline }: Comparison): string {
  const median = (times: readonly number[]): number =>
    times.toSorted((a, b) => a - b)[times.length >> 1] ?? NaN;
  const show = (times: readonly number[]): string =>
    `${median(times).toFixed(2)} s (${Math.min(...times).toFixed(2)} to ${Math.max(...times).toFixed(2)})`;
  const ratio = median(ours) / median(baseline);
  return `${title}: ${show(ours)} against ${show(baseline)}, ratio ${ratio.toFixed(2)}, target ${target} ${ratio <= target ? 'met' : 'MISSED'}`;
}

export function hoplab(args: readonly string[], options: ExecFileSyncOptions = {}): void {
  execFileSync('node', [join(ROOT, 'scripts', 'hoplab.js'), ...args], { maxBuffer: 2 ** 28, ...options });
}

export function inScratchFolder<T>(work: (folder: string) => T): T {
  const folder = mkdtempSync(join(tmpdir(), 'hoplab-bench-'));
  try {
    return work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
