export { defineLab } from './define-lab';
export { environmentFiles, loadEnvironment, loadEnvironments } from './load-environments';
export { parseEnvironment } from './parse-environment';
export { EnvironmentError } from './problems';
export type { LocatedProblem } from './problems';
export type * from '../model/settings/types';
export { warningsFor } from './warnings';
