/**
 * Checks a tree against the schema, and mends the tree as it goes, so that the checks that come
 * later still have a whole file to look at and one fault hides no other.
 */
import { invitesSecret, locate } from './problems';
import type { LocatedProblem } from './problems';
import { environmentSchema } from './schema/environment';
import type { EnvironmentFile } from './schema/environment';
import { knownKeys } from './schema/fields';
import { expectedValue, explain, flattenIssues } from './shape-issues';
import type { Issue } from './shape-issues';
import { childOf, nearest, remove, setChild, toData } from './source/source-tree';
import type { Match, Path, SourceNode } from './source/source-tree';
import { standInFor, standInNode } from './stand-ins';
import { closest, suggest } from './suggest';

export interface Shape {
  readonly contents: EnvironmentFile;
  readonly problems: readonly LocatedProblem[];
  /** Top-level keys that now hold a default or a stand-in in place of a faulty value. */
  readonly unsound: ReadonlySet<string>;
  readonly isIntact: IsIntact;
}

/** Whether nothing at, above or below a path was faulty. */
export type IsIntact = (...path: Path) => boolean;

export function checkShape(root: SourceNode, file: string): Shape {
  const problems: LocatedProblem[] = [];
  const unsound = new Set<string>();
  const faulty: Path[] = [];
  const isIntact: IsIntact = (...path) =>
    !faulty.some((other) => other.slice(0, path.length).every((key, index) => key === path[index]));
  let valuesReported = false;

  // Each round renames, removes or fills in something, and an empty tree with its stand-ins is valid.
  for (;;) {
    const result = environmentSchema.safeParse(toData(root), { error: expectedValue });
    if (result.success) return { contents: result.data, problems, unsound, isIntact };
    const issues = flattenIssues(result.error.issues);

    const keyProblems = issues.flatMap((issue) => mendKeys(issue, root, file));
    problems.push(...keyProblems);
    if (keyProblems.length > 0) continue;

    for (const { path } of issues) if (path.length === 1) unsound.add(String(path[0]));
    faulty.push(...issues.map(({ path }) => path));
    const valueProblems = mendValues(issues, root, file);
    // Later rounds only see the holes that the first one left.
    if (!valuesReported) problems.push(...valueProblems);
    valuesReported = true;
  }
}

/** Gives a misspelt key its likely name, so that its value is checked too, and drops other unknown keys. */
function mendKeys(issue: Issue, root: SourceNode, file: string): LocatedProblem[] {
  if (issue.code !== 'unrecognized_keys') return [];
  const known = knownKeys(issue);
  return issue.keys.map((key) => {
    const path = [...issue.path, key];
    const fault = { message: 'Unknown key.', mend: suggest(key, known), inKey: true };
    const meant = closest(key, known);
    // A key that resembles none of ours may well be `password`, and a URL may hold one.
    const secret =
      meant === undefined ||
      invitesSecret(meant) ||
      issue.path.some(invitesSecret) ||
      /[@?]/.test(textAt(root, path));
    const problem = locate({ path, ...fault, secret }, root, file);
    const match = nearest(root, path);
    remove(match);
    if (meant && match.parent && !childOf(match.parent, meant)) setChild(match.parent, meant, match.node);
    return problem;
  });
}

function textAt(root: SourceNode, path: Path): string {
  const { value } = nearest(root, path).node;
  return typeof value === 'string' ? value : '';
}

function mendValues(issues: readonly Issue[], root: SourceNode, file: string): LocatedProblem[] {
  const removals: Match[] = [];
  const problems = issues.map((issue) => {
    const match = nearest(root, issue.path);
    const standIn = match.rest.length === 1 ? standInFor(issue.path, root) : undefined;
    const fault = { ...explain(issue, match), ...(standIn && { mend: standIn.mend }) };
    const problem = locate({ path: issue.path, ...fault }, root, file);
    if (standIn) {
      const key = String(match.rest[0]);
      setChild(match.node, key, standInNode(match.node, key, standIn.value));
    } else {
      removals.push(match);
    }
    return problem;
  });
  // Removing sooner would shift the list positions that other issues refer to.
  removals.forEach(remove);
  return problems;
}
