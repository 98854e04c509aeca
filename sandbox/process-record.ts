import { readFileSync, writeFileSync } from 'node:fs';

// A record is a copy of /proc/<pid>/stat. Its start time tells a process from a later one with the same id.

function readStat(file: string): { pid: number; state?: string; started?: string } | undefined {
  try {
    const line = readFileSync(file, 'utf8');
    // The program's name, in brackets, may itself hold spaces and brackets.
    const fields = line.slice(line.lastIndexOf(')') + 2).split(' ');
    return { pid: parseInt(line, 10), state: fields[0], started: fields[19] };
  } catch {
    return undefined;
  }
}

export function recordProcess(file: string, pid: number): void {
  writeFileSync(file, readFileSync(`/proc/${pid}/stat`));
}

/** The recorded process's id, if that very process still runs. */
export function recordedProcess(file: string): number | undefined {
  const recorded = readStat(file);
  const now = recorded && readStat(`/proc/${recorded.pid}/stat`);
  return now && now.started === recorded.started && now.state !== 'Z' ? now.pid : undefined;
}

export function killRecordedProcess(file: string): void {
  const pid = recordedProcess(file);
  try {
    if (pid !== undefined) process.kill(pid, 'SIGKILL');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}
