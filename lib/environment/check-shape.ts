/**
 * Checks a tree against the schema, and mends the tree as it goes, so that the checks that come
 * later still have a whole file to look at and one fault hides no other.
 */
import { closest, suggest } from '../base/suggest';
import { type EnvironmentFile, environmentSchema } from '../model/settings/schema/environment';
import { knownKeys } from '../model/settings/schema/fields';
import { placeholderFor, placeholderNode } from './placeholders';
import { EnvironmentError, invitesSecret, locate, type LocatedProblem, MAX_FAULTS } from './problems';
import { expectedValue, explain, flattenIssues, type Issue } from './shape-issues';
import {
  childOf,
  type KeyPath,
  type Match,
  nearest,
  remove,
  setChild,
  type SourceNode,
  toData,
} from './source-tree';

export interface ShapedFile {
  readonly contents: EnvironmentFile;
  readonly problems: readonly LocatedProblem[];
  /** Top-level keys that now hold a default or a placeholder in place of a faulty value. */
  readonly unsound: ReadonlySet<string>;
  readonly isIntact: IsIntact;
}

/** Whether nothing at, above or below a path was faulty. */
export type IsIntact = (...path: KeyPath) => boolean;

export function checkShape(root: SourceNode, file: string): ShapedFile {
  const problems: LocatedProblem[] = [];
  const unsound = new Set<string>();
  const faulty = new FaultyPaths();
  const isIntact: IsIntact = (...path) => !faulty.touches(path);
  const note = (found: readonly LocatedProblem[]): void => {
    if (problems.push(...found) > MAX_FAULTS) throw new EnvironmentError(problems);
  };
  let valuesReported = false;

  // Each round renames, removes or fills in something, and an empty tree with its placeholders is valid.
  for (;;) {
    // Compiling the schema would take longer than checking one file without.
    const result = environmentSchema.safeParse(toData(root), { error: expectedValue, jitless: true });
    if (result.success) return { contents: result.data, problems, unsound, isIntact };
    const issues = flattenIssues(result.error.issues);

    const keyIssues = issues.filter((issue) => issue.code === 'unrecognized_keys');
    for (const issue of keyIssues) note(mendKeys(issue, root, file));
    if (keyIssues.length > 0) continue;

    for (const { path } of issues) if (path.length === 1) unsound.add(String(path[0]));
    for (const { path } of issues) faulty.add(path);
    const valueProblems = mendValues(issues.slice(0, MAX_FAULTS + 1), root, file);
    // Later rounds only see the holes that the first one left.
    if (!valuesReported) note(valueProblems);
    valuesReported = true;
  }
}

/** A tree of paths, so that a look-up takes no longer for there being many. */
class FaultyPaths {
  private readonly below = new Map<KeyPath[number], FaultyPaths>();
  private isFaulty = false;

  add([key, ...rest]: KeyPath): void {
    if (key === undefined) {
      this.isFaulty = true;
      return;
    }
    const child = this.below.get(key) ?? new FaultyPaths();
    this.below.set(key, child);
    child.add(rest);
  }

  touches([key, ...rest]: KeyPath): boolean {
    if (this.isFaulty) return true;
    return key === undefined ? this.below.size > 0 : (this.below.get(key)?.touches(rest) ?? false);
  }
}

/** Gives a misspelt key its likely name, so that its value is checked too, and drops other unknown keys. */
function mendKeys(
  issue: Issue & { code: 'unrecognized_keys' },
  root: SourceNode,
  file: string,
): LocatedProblem[] {
  const known = knownKeys(issue);
  return issue.keys.slice(0, MAX_FAULTS + 1).map((key) => {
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

function textAt(root: SourceNode, path: KeyPath): string {
  const { value } = nearest(root, path).node;
  return typeof value === 'string' ? value : '';
}

function mendValues(issues: readonly Issue[], root: SourceNode, file: string): LocatedProblem[] {
  const removals: Match[] = [];
  const problems = issues.map((issue) => {
    const match = nearest(root, issue.path);
    const placeholder = match.rest.length === 1 ? placeholderFor(issue.path, root) : undefined;
    const fault = { ...explain(issue, match), ...(placeholder && { mend: placeholder.mend }) };
    const problem = locate({ path: issue.path, ...fault }, root, file);
    if (placeholder) {
      const key = String(match.rest[0]);
      setChild(match.node, key, placeholderNode(match.node, key, placeholder.value));
    } else {
      removals.push(match);
    }
    return problem;
  });
  // Removing sooner would shift the list positions that other issues refer to.
  removals.forEach(remove);
  return problems;
}
