/** Reads what ansible-playbook printed with its default callback. */
import { isObject } from '../../base/records';
import { parseJson } from '../../base/shape';

export interface HostFailure {
  /** As the inventory names it. */
  readonly host: string;
  readonly task: string;
  readonly output: readonly string[];
}

const HEADING = /^(?:TASK|RUNNING HANDLER) \[(.*)\] \*+$/;
const FAILURE = /^(?:fatal|failed): \[([^\s\]]+)[^\]]*\].*? => (\{.*)$/;
const RECAP = /^(\S+) +: ok=\d+ +changed=\d+ +unreachable=(\d+) +failed=(\d+)/;

/** The hosts on which any task ran. */
export function hostsInRecap(lines: readonly string[]): string[] {
  return lines.flatMap((line) => RECAP.exec(line)?.[1] ?? []);
}

/** The patterns under `hosts` that stood for no host. */
export function unmatchedPatterns(lines: readonly string[]): string[] {
  const text = lines.join(' ');
  return [...text.matchAll(/Could not match supplied host pattern,\s+ignoring:\s+(\S+)/g)].map(
    ([, name = '']) => name,
  );
}

/** The task that ended the run on each host. The recap decides, since a playbook may ignore or rescue a failure. */
export function failuresIn(lines: readonly string[]): HostFailure[] {
  const last = new Map<string, HostFailure>();
  let [task, before] = ['', new Map(last)];
  let host = '';
  for (const line of lines) {
    const heading = HEADING.exec(line)?.[1];
    if (heading !== undefined) [task, before] = [heading, new Map(last)];
    const [, failedHost, result = ''] = FAILURE.exec(line) ?? [];
    if (failedHost !== undefined) last.set((host = failedHost), { host, task, output: outputOf(result) });
    const earlier = before.get(host);
    if (line === '...ignoring' && earlier) last.set(host, earlier);
  }
  return lines.flatMap((line) => {
    const [, name = '', unreachable, failed] = RECAP.exec(line) ?? [];
    return Number(unreachable) + Number(failed) > 0 ? (last.get(name) ?? []) : [];
  });
}

function outputOf(json: string): string[] {
  const result = parseJson(json);
  if (!isObject(result)) return [json];
  const texts = ['msg', 'reason', 'censored', 'stdout', 'stderr', 'module_stdout', 'module_stderr']
    .map((key) => result[key])
    .filter((text) => typeof text === 'string');
  const lines = texts.flatMap((text) => text.split(/\r?\n/)).filter((line) => line.trim());
  return lines.length > 0 ? lines : [json];
}
