import { duration } from '../../base/duration';
import { groupBy } from '../../base/lists';
import type { TerraformEvent } from '../../clients/terraform/events';
import { STEP_FAILED } from '../../model/steps/variables';
import { type PhaseName, PHASES, type Task } from './phases';
import type { LabAction } from './types';

export type TaskStatus = 'waiting' | 'running' | 'done' | 'failed';

export interface TaskProgress extends Task {
  status: TaskStatus;
  /** The last line that its step printed. */
  line?: string;
  startedAt?: number;
  endedAt?: number;
}

/** Something that has just happened. A lasting one matters after the run too. */
export interface News {
  readonly phase: PhaseName;
  readonly text: string;
  readonly isLasting?: boolean;
}

const PAST: Readonly<Record<string, string>> = { create: 'created', update: 'changed', delete: 'removed' };
/** Terraform's own remark, and verify's line for each host that passed. */
const NOISE = /^(local-exec: Executing:|ok {2,}|\s*$)/;
/** A Puppet run that goes well, and the user's own code. Like each call to AWX, only the table shows it, as it passes. */
const DETAIL = /^\S+(: puppet: (Info|Notice):| \|)/;
const LASTING = /^(Warning|LEFT BEHIND|AWX: kept|Lab \S+ is verified)/;

export const hasEnded = ({ status }: TaskProgress): boolean => status === 'done' || status === 'failed';

/** How far one apply has got. */
export class Progress {
  readonly phases: ReadonlyMap<PhaseName, readonly TaskProgress[]>;
  private readonly byAddress: ReadonlyMap<string, readonly TaskProgress[]>;
  /** The steps that have begun to say why they failed, which the end of the run repeats. */
  private readonly failing = new Set<TaskProgress>();

  constructor(tasks: readonly Task[], action: LabAction) {
    const order = (task: Task): number => PHASES.indexOf(task.phase) * (action === 'deploy' ? 1 : -1);
    const all = tasks
      .toSorted((a, b) => order(a) - order(b))
      .map((task): TaskProgress => ({ ...task, status: 'waiting' }));
    this.phases = groupBy(all, ({ phase }) => phase);
    this.byAddress = groupBy(all, ({ address }) => address);
  }

  take({ type, hook }: TerraformEvent, now = Date.now()): News[] {
    const tasks = this.byAddress.get(hook?.resource.addr ?? '') ?? [];
    // A provisioner's events name no action.
    const task = tasks.find(({ action, status }) =>
      hook?.action ? action === hook.action : status === 'running',
    );
    if (!task) return [];
    if (type === 'apply_start') return this.start(task, now);
    if (type === 'apply_complete') return this.end(task, 'done', now);
    if (type === 'apply_errored' || type === 'provision_errored') return this.end(task, 'failed', now);
    return type === 'provision_progress' ? this.hear(task, hook?.output ?? '') : [];
  }

  private start(task: TaskProgress, now: number): News[] {
    const isFirst = this.phases.get(task.phase)?.every(({ status }) => status === 'waiting');
    Object.assign(task, { status: 'running', startedAt: now });
    return isFirst ? [{ phase: task.phase, text: 'started' }] : [];
  }

  private end(task: TaskProgress, status: TaskStatus, now: number): News[] {
    if (hasEnded(task)) return [];
    Object.assign(task, { status, endedAt: now });
    const { phase, label, action, key, address } = task;
    if (status === 'failed') return [{ phase, text: `${label ?? (key || address)}: FAILED` }];
    const all = this.phases.get(phase) ?? [];
    return [
      ...(label ? [{ phase, text: `${label}: ${PAST[action]}` }] : []),
      ...(all.every((each) => each.status === 'done')
        ? [{ phase, text: `done in ${timeOf(all, now)}` }]
        : []),
    ];
  }

  private hear(task: TaskProgress, line: string): News[] {
    if (line === STEP_FAILED) this.failing.add(task);
    if (this.failing.has(task) || NOISE.test(line)) return [];
    task.line = line;
    const isLasting = LASTING.test(line);
    const isDetail = DETAIL.test(line) || task.phase === 'container groups';
    return isDetail && !isLasting ? [] : [{ phase: task.phase, text: line, isLasting }];
  }
}

/** From the start of the first of these tasks to the end of the last. */
export function timeOf(tasks: readonly TaskProgress[], now: number): string {
  const started = Math.min(...tasks.map(({ startedAt = now }) => startedAt));
  return duration(Math.max(...tasks.map(({ endedAt = now }) => endedAt)) - started);
}
