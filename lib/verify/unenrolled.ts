import type { Plan } from '../plan/types';
import { STATE_NAMES } from '../state/names';
import { readState } from '../state/read';

/** The nodes whose enrolment step has failed, was interrupted, or has not begun. */
export async function unenrolledNodes({ lab, hosts }: Plan): Promise<string[]> {
  const nodes = Object.values(hosts).filter((host) => host.puppet ?? host.octopus);
  if (nodes.length === 0) return [];
  const { resources = [] } = await readState(lab, 'lab');
  const finished = resources
    .filter(({ type, name }) => type === 'terraform_data' && name === STATE_NAMES.enrol)
    .flatMap(({ instances }) => instances.filter(({ status }) => status !== 'tainted'))
    .map(({ index_key }) => index_key);
  return nodes.map(({ id }) => id).filter((id) => !finished.includes(id));
}
