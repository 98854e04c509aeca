import { existsSync } from 'node:fs';
import { environmentsFolder, listFolder } from '../../environment/files';
import { readText } from '../../environment/source/read-text';
import { splitLabName } from '../../model/plan/names';
import { placeOfPlan, type StatePlace } from '../../model/stored/state-place';

let given: StatePlace | undefined;

/** For hooks, which Terraform tells, since an app of the user's own may have no environment file. */
export function useStatePlace(place: StatePlace): void {
  given = place;
}

/** From the `state` key of the lab's file. With no such file or key, state is local. */
export function statePlaceOf(lab: string): StatePlace {
  if (given) return given;
  const { environment } = splitLabName(lab);
  const entry = existsSync(environmentsFolder())
    ? listFolder().find(({ name }) => name === environment)
    : undefined;
  const text = entry ? readText(entry.file) : '';
  // Loading the schema takes longer than most commands do.
  if (!entry || !/\bstate\b/.test(text)) return 'local';
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- import() would need a second, slower loader
  const keys = require('../../environment/state-keys') as typeof import('../../environment/state-keys');
  return placeOfPlan(keys.readStateKeys(text, entry.file));
}
