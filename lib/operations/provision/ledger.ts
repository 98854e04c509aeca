import { memoize } from 'es-toolkit';
import { get } from '../../base/records';
import { SshError } from '../../clients/ssh/errors';
import { runnerOf } from '../../hosts/user-code';
import type { Plan } from '../../model/plan/types';
import type { MarkedStep } from './digests';
import type { Run } from './types';

/** Which steps each node has finished. The nodes keep that themselves, so a new or replaced one has run none. */
export class Ledger {
  constructor(
    private readonly plan: Plan,
    private readonly connect: Run['connect'],
    private readonly steps: readonly MarkedStep[],
  ) {}

  /** The hosts of a step that have not finished it. */
  async lacking({ hosts, marks }: MarkedStep): Promise<string[]> {
    const held = await Promise.all(hosts.map((id) => this.marksOn(id)));
    return hosts.filter((id, index) => !held[index]?.has(get(marks, id)));
  }

  /** Also drops the marks of steps as they were before, so that going back to such a form runs it again. */
  async record({ marks }: MarkedStep, ids: readonly string[], isFinished: boolean): Promise<void> {
    await Promise.all(
      ids.map(async (id) => {
        const held = await this.marksOn(id);
        if (!isFinished && held.size === 0) return;
        if (isFinished) held.add(get(marks, id));
        else held.delete(get(marks, id));
        const kept = this.steps.flatMap((step) => step.marks[id] ?? []).filter((mark) => held.has(mark));
        const write = async (): Promise<void> =>
          runnerOf(get(this.plan.hosts, id)).writeMarks(await this.connect(id), kept);
        // A login that a playbook's reboot has cut shows as lost only when it is used.
        await write().catch((error: unknown) => {
          if (error instanceof SshError && error.failure === 'dropped') return write();
          throw error;
        });
      }),
    );
  }

  private readonly marksOn = memoize(
    async (id: string) => new Set(await runnerOf(get(this.plan.hosts, id)).readMarks(await this.connect(id))),
  );
}
