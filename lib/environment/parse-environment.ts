import { checkLimits } from '../plan/limits';
import { dnsZoneOf } from '../plan/names';
import { checkAccount } from './account-checks';
import { checkShape } from './check-shape';
import { noteChecked } from './checked';
import { checkCluster } from './cluster-checks';
import { crossCheck } from './cross-checks';
import { checkEnrolment } from './enrolment-checks';
import { checkExisting } from './existing-checks';
import { checkImages } from './image-checks';
import { checkLayout } from './layout-checks';
import { checkUnquotedNames } from './name-checks';
import { checkNetwork } from './network-checks';
import { EnvironmentError, fileProblem, locate, MAX_FAULTS } from './problems';
import type { LocatedProblem } from './problems';
import { toEnvironment } from './schema/environment';
import { plainName } from './schema/names';
import { refuseOversize } from './size-checks';
import { readYaml } from './source/read-yaml';
import type { Environment } from './types';
import { checkWindows } from './windows-checks';

/** Checks the text of one file. Throws an EnvironmentError with everything that is wrong with it. */
export function parseEnvironment(
  name: string,
  text: string,
  file = `${name}.yaml`,
  instance?: string,
): Environment {
  const source = readYaml(text, file);
  refuseOversize(source.root, file);
  const { contents, unsound, isIntact, problems: shapeProblems } = checkShape(source.root, file);
  const environment = toEnvironment(instance ? `${name}--${instance}` : name, contents);
  const conflicts = [
    ...crossCheck(contents, (key) => !unsound.has(key)),
    ...checkEnrolment(contents, environment, isIntact),
    ...checkCluster(contents, isIntact),
    ...checkExisting(contents, dnsZoneOf(environment), isIntact),
    ...checkWindows(contents, isIntact),
    ...checkLayout(contents, environment, isIntact),
    ...checkNetwork(contents, environment, isIntact),
    ...checkImages(contents),
    ...checkAccount(environment, isIntact),
    ...checkLimits(environment),
  ];

  const problems = [
    ...checkName(name, file),
    ...source.problems,
    ...shapeProblems,
    ...checkUnquotedNames(source.root, file),
    ...conflicts.slice(0, MAX_FAULTS).map((problem) => locate(problem, source.root, file)),
  ];
  if (problems.length > 0) throw new EnvironmentError(problems);
  noteChecked(environment);
  return environment;
}

function checkName(name: string, file: string): LocatedProblem[] {
  const result = plainName(name);
  if (typeof result === 'string') return [];
  return [
    fileProblem(file, { ...result, message: `The file's name "${name}" names the lab. ${result.message}` }),
  ];
}
