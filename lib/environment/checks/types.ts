import type { EnvironmentFile } from '../../model/settings/schema/environment';
import type { Environment } from '../../model/settings/types';
import type { IsIntact } from '../check-shape';
import type { Problem } from '../problems';

/** A lab in which each value is sound by itself. `file` has the paths of the source, and `environment` its meaning. */
export interface UnderCheck {
  readonly file: EnvironmentFile;
  readonly environment: Environment;
  readonly isIntact: IsIntact;
}

/** A check that looks at more than one value. */
export type SettingsCheck = (lab: UnderCheck) => Iterable<Problem>;
