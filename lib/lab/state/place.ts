import { fileOf } from '../../environment/files';
import { readText } from '../../environment/source/read-text';
import { placeOfPlan, type StatePlace } from '../../model/stored/state-place';
import { notedStack } from './noted-stacks';

let given: StatePlace | undefined;

/** For hooks, which Terraform tells, since an app of the user's own may have no environment file. */
export function useStatePlace(place: StatePlace): void {
  given = place;
}

/** From the `state` key of the lab's settings. With no such key, state is local. */
export function statePlaceOf(lab: string): StatePlace {
  if (given) return given;
  const fromCode = notedStack(lab, 'lab')?.environment;
  if (fromCode) return placeOfPlan({ state: fromCode.state, role: fromCode.aws.role });
  const file = fileOf(lab);
  if (file === undefined) return 'local';
  const text = readText(file);
  // Loading the schema takes longer than most commands do.
  if (!/\bstate\b/.test(text)) return 'local';
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- import() would need a second, slower loader
  const keys = require('../../environment/state-keys') as typeof import('../../environment/state-keys');
  return placeOfPlan(keys.readStateKeys(text, file));
}
