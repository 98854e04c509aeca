import { noteChecked } from '../model/plan/checked';
import { dnsZoneOf } from '../model/plan/names';
import { toEnvironment } from '../model/settings/schema/environment';
import { plainName } from '../model/settings/schema/names';
import type { Environment } from '../model/settings/types';
import { checkShape } from './check-shape';
import { checkAccount } from './checks/account';
import { checkCluster } from './checks/cluster';
import { crossCheck } from './checks/cross';
import { checkEnrolment } from './checks/enrolment';
import { checkExisting } from './checks/existing';
import { checkImages } from './checks/image';
import { checkLayout } from './checks/layout';
import { checkLimits } from './checks/limits';
import { checkUnquotedNames } from './checks/name';
import { checkNetwork } from './checks/network';
import { refuseOversize } from './checks/size';
import { checkWindows } from './checks/windows';
import { EnvironmentError, fileProblem, locate, type LocatedProblem, MAX_FAULTS } from './problems';
import { readYaml } from './source/read-yaml';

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
