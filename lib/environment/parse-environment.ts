import type { Environment } from '../model/settings/types';
import { checkEnvironment } from './check-environment';
import { readYaml } from './source/read-yaml';

/** Checks the text of one file. Throws an EnvironmentError with everything that is wrong with it. */
export function parseEnvironment(
  name: string,
  text: string,
  file = `${name}.yaml`,
  instance?: string,
): Environment {
  return checkEnvironment(name, readYaml(text, file), instance);
}
