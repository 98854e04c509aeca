import { readState } from '../../lab/state/read';
import { finishedSteps } from '../../lab/state/unfinished-steps';
import { isEnrolled } from '../../model/enrolment';
import type { Plan } from '../../model/plan/types';
import { STATE_NAMES } from '../../model/stored/state-names';

/** The nodes whose enrolment step has failed, was interrupted, or has not begun. */
export async function unenrolledNodes({ lab, hosts }: Plan): Promise<string[]> {
  const nodes = Object.values(hosts).filter(isEnrolled);
  if (nodes.length === 0) return [];
  const finished = finishedSteps(await readState(lab, 'lab'));
  return nodes.map(({ id }) => id).filter((id) => !finished.includes(`${STATE_NAMES.enrol}/${id}`));
}
