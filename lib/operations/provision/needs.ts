/** What this machine needs for a lab's provision steps. */
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { HoplabError, messageOf } from '../../base/errors';
import { when } from '../../base/records';
import { ANSIBLE_REMEDY } from '../../clients/ansible/run';
import { passed, type Verdict } from '../../lab/findings';
import { type Check, DEADLINE_MS, examine } from '../../lab/findings/readiness';
import { findingLines } from '../../lab/findings/report';
import type { ProvisionNeeds } from '../../model/steps/inputs';
import { readSecrets } from './secrets';

export function provisionChecks({ steps }: ProvisionNeeds): Check[] {
  const secrets = steps.flatMap((step) => Object.keys(step.secrets));
  const readAll = (): Verdict => {
    steps.forEach(readSecrets);
    return passed();
  };
  return [
    ...when(
      steps.some(({ kind }) => kind === 'playbook'),
      { name: 'Ansible', run: ansibleVersion, remedy: ANSIBLE_REMEDY },
    ),
    ...when(secrets.length > 0, {
      name: 'secret variables',
      run: readAll,
      remedy: 'provide each secret that the provision steps name',
    }),
  ];
}

/** A step of the deploy, before anything bills. */
export async function checkProvision(needs: ProvisionNeeds): Promise<void> {
  const failures = (await examine('provision', provisionChecks(needs))).filter(
    ({ status }) => status === 'failed',
  );
  if (failures.length > 0) throw new HoplabError(failures.flatMap(findingLines).join('\n'));
}

async function ansibleVersion(): Promise<Verdict> {
  const options = { timeout: DEADLINE_MS, killSignal: 'SIGKILL' } as const;
  const { stdout } = await promisify(execFile)('ansible-playbook', ['--version'], options).catch(
    (error: NodeJS.ErrnoException) => {
      throw new HoplabError(
        `ansible-playbook ${error.code === 'ENOENT' ? 'is not on the PATH' : `does not run: ${messageOf(error).trim()}`}`,
      );
    },
  );
  return passed(stdout.split('\n')[0]);
}
