export { defineLab } from './define-lab';
export { environmentFiles, loadEnvironment, loadEnvironments, parseEnvironment } from './load-environments';
export { EnvironmentError } from './problems';
export type { LocatedProblem } from './problems';
export type * from '../model/settings/types';
export { warningsFor } from './warnings';
