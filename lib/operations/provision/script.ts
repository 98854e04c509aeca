import { messageOf } from '../../base/errors';
import { get } from '../../base/records';
import { asEnvironment, runnerOf } from '../../hosts/user-code';
import { readScript } from '../../hosts/user-code/read-script';
import { variablesIn } from '../../model/plan/user-code';
import { type StepFailure, stepError } from './failures';
import type { Provisioner } from './types';

/** Runs on all hosts side by side. One that fails stops no other. */
export const runScriptStep: Provisioner = async ({ lab, connect, log, finished }, step, ids) => {
  const script = readScript(step.file);
  const failures = await Promise.all(
    ids.map(async (id): Promise<StepFailure[]> => {
      const host = get(lab.manifest.plan.hosts, id);
      const output: string[] = [];
      try {
        const code = await runnerOf(host).run(await connect(id), {
          script,
          variables: asEnvironment({ ...variablesIn(host), ...variablesIn(step), ...step.secretValues }),
          timeoutMs: step.timeoutMinutes * 60_000,
          onLine: (line) => {
            output.push(line);
            log(`${id} | ${line}`);
          },
        });
        if (code !== 0) return [{ heading: `${id}: ${step.file} failed with exit code ${code}:`, output }];
      } catch (error) {
        return [{ heading: `${id}: ${step.file} did not finish (${messageOf(error)}):`, output }];
      }
      await finished(step, [id]);
      return [];
    }),
  );
  if (failures.flat().length > 0) throw stepError(failures.flat(), `mend ${step.file}, or what it reports`);
};
