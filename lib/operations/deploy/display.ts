/** Shows an apply on stderr: as a table that is redrawn on a terminal, and otherwise as a line for each event. */
import { clearScreenDown, moveCursor } from 'node:readline';
import { styleText } from 'node:util';
import { groupBy } from '../../base/lists';
import { redact } from '../../base/secrets';
import type { TerraformEvent } from '../../clients/terraform/events';
import { byName, hostList } from './describe';
import { hasEnded, type News, type Progress, type TaskProgress, timeOf } from './progress';

export interface Display {
  readonly take: (event: TerraformEvent) => void;
  /** Prints a line that is none of Terraform's. */
  readonly say: (line: string) => void;
  readonly close: () => void;
}

/** Some CI systems end a job that has long been silent. */
const SILENCE_MS = 60_000;
const MERGE_MS = 1000;
const FRAME_MS = 200;
const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const NAME_WIDTH = 18;

export function showProgress(progress: Progress, startedAt: number): Display {
  const { isTTY, columns } = process.stderr;
  return isTTY && columns > 0 && process.env.TERM !== 'dumb'
    ? asTable(progress)
    : asLines(progress, startedAt);
}

function asLines(progress: Progress, startedAt: number): Display {
  let waiting: News[] = [];
  const flush = (): void => {
    const seconds = Math.round((Date.now() - startedAt) / 1000);
    const clock = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`.padStart(6);
    for (const line of mergedLines(waiting)) console.error(`${clock}  ${printable(line)}`);
    if (waiting.length > 0) silence.refresh();
    waiting = [];
  };
  const silence = setInterval(() => {
    for (const [phase, tasks] of progress.phases)
      if (tasks.some(({ status }) => status === 'running'))
        waiting.push({ phase, text: `still working, with ${countOf(tasks)} done` });
  }, SILENCE_MS);
  const timer = setInterval(flush, MERGE_MS);
  return {
    take: (event) => void waiting.push(...progress.take(event)),
    say(line) {
      flush();
      console.error(line);
    },
    close() {
      flush();
      for (const each of [timer, silence]) clearInterval(each);
    },
  };
}

/** Hosts of which the same is said share a line. */
export function mergedLines(news: readonly News[]): string[] {
  const parts = news.map(({ phase, text }, index) => {
    const [, subject, said] = /^([a-z0-9/-]+): (.*)$/s.exec(text) ?? [];
    return { phase, subject, said: said ?? text, key: subject ? `${phase} ${said}` : index };
  });
  return [...groupBy(parts, ({ key }) => key).values()].map((group) => {
    const [{ phase, said }] = group;
    const subjects = hostList(group.flatMap(({ subject }) => subject ?? []));
    return `${phase}: ${subjects.length > 0 ? `${subjects.join(', ')}: ` : ''}${said}`;
  });
}

function asTable(progress: Progress): Display {
  const out = process.stderr;
  let height = 0;
  const draw = (above?: string): void => {
    const lines = frameOf(progress, { now: Date.now(), columns: out.columns, rows: out.rows });
    out.cork();
    moveCursor(out, -out.columns, -height);
    clearScreenDown(out);
    if (above !== undefined) console.error(above);
    out.write(lines.map((line) => `${coloured(line)}\n`).join(''));
    out.uncork();
    height = lines.length;
  };
  const timer = setInterval(draw, FRAME_MS);
  return {
    take(event) {
      for (const { text, isLasting } of progress.take(event)) if (isLasting) draw(printable(text));
    },
    say: draw,
    close() {
      clearInterval(timer);
      draw();
    },
  };
}

/** A row for each phase, and for each tenant that a phase is working on. It fits the screen, or it could not be erased. */
export function frameOf(
  progress: Progress,
  { now, columns, rows }: Record<'now' | 'columns' | 'rows', number>,
): string[] {
  const markOf = (tasks: readonly TaskProgress[]): string => {
    if (tasks.some(({ status }) => status === 'running'))
      return SPINNER.charAt(Math.floor(now / FRAME_MS) % SPINNER.length);
    if (tasks.some(({ status }) => status === 'failed')) return '✖';
    return tasks.every(hasEnded) ? '✔' : '·';
  };
  const lineOf = (indent: string, name: string, tasks: readonly TaskProgress[], detail = ''): string =>
    `${indent}${markOf(tasks)} ${name.padEnd(NAME_WIDTH - indent.length)} ${countOf(tasks).padStart(7)}  ${detail}`;
  const lastLine = (tasks: readonly TaskProgress[]): string =>
    tasks.findLast(({ status, line }) => status === 'running' && line)?.line ?? '';

  let room = rows - 1 - progress.phases.size;
  const lines = [...progress.phases].flatMap(([phase, tasks]) => {
    const groups = groupBy(tasks, ({ tenant }) => tenant);
    const hasBegun = tasks.some(({ status }) => status !== 'waiting');
    const time = hasBegun ? timeOf(tasks, now).padEnd(11) : '';
    const tenants = [...groups]
      .filter(([tenant]) => tenant && hasBegun && markOf(tasks) !== '✔')
      // With too many for the screen, those at work come first.
      .sort(([a = '', some], [b = '', others]) =>
        groups.size > room ? rankOf(some) - rankOf(others) : byName(a, b),
      )
      .slice(0, Math.max(room, 0));
    room -= tenants.length;
    return [
      lineOf('', phase, tasks, `${time} ${lastLine(groups.get(undefined) ?? [])}`),
      ...tenants.map(([tenant = '', own]) => lineOf('    ', tenant, own, lastLine(own))),
    ];
  });
  // Wide characters would wrap the line.
  const narrow = (line: string): string => printable(line).replace(/[\u1100-\u11ff\u2e80-\u{10ffff}]/gu, '?');
  return lines.slice(0, Math.max(rows - 1, 1)).map((line) =>
    narrow(line)
      .slice(0, columns - 1)
      .trimEnd(),
  );
}

const rankOf = (tasks: readonly TaskProgress[]): number =>
  Math.min(...tasks.map(({ status }) => ['failed', 'running', 'waiting', 'done'].indexOf(status)));

const countOf = (tasks: readonly TaskProgress[]): string =>
  `${tasks.filter(({ status }) => status === 'done').length}/${tasks.length}`;

/** A step may print what a host has said. */
export const printable = (text: string): string => redact(text).replace(/[^\P{Cc}\n]/gu, ' ');

function coloured(line: string): string {
  const stream = process.stderr;
  return line.replace(/^\s*([✔✖])/, (mark) =>
    styleText(mark.endsWith('✔') ? 'green' : 'red', mark, { stream }),
  );
}
