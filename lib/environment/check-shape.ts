/**
 * Checks a tree against the schema, and mends the tree as it goes, so that the checks that come
 * later still have a whole file to look at and one fault hides no other.
 */
import { closest, suggest } from '../base/suggest';
import { type EnvironmentFile, environmentSchema } from '../model/settings/schema/environment';
import { knownKeys } from '../model/settings/schema/fields';
import { placeholderFor } from './placeholders';
import {
  EnvironmentError,
  invitesSecret,
  locate,
  type LocatedProblem,
  MAX_FAULTS,
  type SettingsSource,
} from './problems';
import { expectedValue, explain, flattenIssues, type Issue } from './shape-issues';
import { childOf, type KeyPath, type Match, nearest, remove, setChild, toData, treeOf } from './source-tree';

export interface ShapedFile {
  readonly file: EnvironmentFile;
  readonly problems: readonly LocatedProblem[];
  readonly isIntact: IsIntact;
}

/** Whether nothing at, above or below a path was faulty, so that it holds what its author meant. */
export type IsIntact = (...path: KeyPath) => boolean;

export function checkShape(origin: SettingsSource): ShapedFile {
  const problems: LocatedProblem[] = [];
  const [faulty, aboveFaulty] = [new Set<string>(), new Set<string>()];
  const isIntact: IsIntact = (...path) =>
    !aboveFaulty.has(JSON.stringify(path)) && !startsOf(path).some((start) => faulty.has(start));
  const note = (found: readonly LocatedProblem[]): void => {
    if (problems.push(...found) > MAX_FAULTS) throw new EnvironmentError(problems);
  };
  let valuesReported = false;

  // Each round renames, removes or fills in something, and an empty tree with its placeholders is valid.
  for (;;) {
    // Compiling the schema would take longer than checking one file without.
    const result = environmentSchema.safeParse(toData(origin.root), { error: expectedValue, jitless: true });
    if (result.success) return { file: result.data, problems, isIntact };
    const issues = flattenIssues(result.error.issues);

    const keyIssues = issues.filter((issue) => issue.code === 'unrecognized_keys');
    for (const issue of keyIssues) note(mendKeys(issue, origin));
    if (keyIssues.length > 0) continue;

    for (const { path } of issues) {
      faulty.add(JSON.stringify(path));
      for (const start of startsOf(path)) aboveFaulty.add(start);
    }
    const valueProblems = mendValues(issues.slice(0, MAX_FAULTS + 1), origin);
    // Later rounds only see the holes that the first one left.
    if (!valuesReported) note(valueProblems);
    valuesReported = true;
  }
}

/** A path and each of its ancestors, as keys of a Set. */
function startsOf(path: KeyPath): string[] {
  return [...path.keys(), path.length].map((length) => JSON.stringify(path.slice(0, length)));
}

/** Gives a misspelt key its likely name, so that its value is checked too, and drops other unknown keys. */
function mendKeys(issue: Issue & { code: 'unrecognized_keys' }, origin: SettingsSource): LocatedProblem[] {
  const known = knownKeys(issue);
  return issue.keys.slice(0, MAX_FAULTS + 1).map((key) => {
    const path = [...issue.path, key];
    const match = nearest(origin.root, path);
    const fault = { message: 'Unknown key.', mend: suggest(key, known), inKey: true };
    const meant = closest(key, known);
    // A key that resembles none of ours may well be `password`, and a URL may hold one.
    const secret =
      meant === undefined ||
      invitesSecret(meant) ||
      issue.path.some(invitesSecret) ||
      (typeof match.node.value === 'string' && /[@?]/.test(match.node.value));
    const problem = locate({ path, ...fault, secret }, origin);
    remove(match);
    if (meant && match.parent && !childOf(match.parent, meant)) setChild(match.parent, meant, match.node);
    return problem;
  });
}

function mendValues(issues: readonly Issue[], origin: SettingsSource): LocatedProblem[] {
  const { root } = origin;
  const removals: Match[] = [];
  const problems = issues.map((issue) => {
    const match = nearest(root, issue.path);
    const placeholder = match.rest.length === 1 ? placeholderFor(issue.path, root) : undefined;
    const fault = { ...explain(issue, match), ...(placeholder && { mend: placeholder.mend }) };
    const problem = locate({ path: issue.path, ...fault }, origin);
    if (placeholder) {
      const key = String(match.rest[0]);
      setChild(match.node, key, treeOf(placeholder.value, [...match.node.path, key]));
    } else {
      removals.push(match);
    }
    return problem;
  });
  // Removing sooner would shift the list positions that other issues refer to.
  removals.forEach(remove);
  return problems;
}
