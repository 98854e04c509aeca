/**
 * Checks a tree against the schema, and mends the tree as it goes, so that the checks that come
 * later still have a whole file to look at and one fault hides no other.
 */
import { locate } from './problems';
import type { LocatedProblem } from './problems';
import { environmentSchema } from './schema/environment';
import type { EnvironmentFile } from './schema/environment';
import { knownKeys } from './schema/fields';
import { freeSlots, slotMend } from './schema/tenant';
import { expectedValue, explain, flattenIssues } from './shape-issues';
import type { Issue } from './shape-issues';
import { childOf, nearest, remove, setChild, toData } from './source/source-tree';
import type { Match, Path, SourceNode } from './source/source-tree';
import { closest, suggest } from './suggest';

export interface Shape {
  readonly contents: EnvironmentFile;
  readonly problems: readonly LocatedProblem[];
  /** Top-level keys that now hold a default or a stand-in in place of a faulty value. */
  readonly unsound: ReadonlySet<string>;
}

interface StandIn {
  readonly value: string;
  readonly mend: string;
}

export function checkShape(root: SourceNode, file: string): Shape {
  const problems: LocatedProblem[] = [];
  const unsound = new Set<string>();
  let valuesReported = false;

  // Each round renames, removes or fills in something, and an empty tree with its stand-ins is valid.
  for (;;) {
    const result = environmentSchema.safeParse(toData(root), { error: expectedValue });
    if (result.success) return { contents: result.data, problems, unsound };
    const issues = flattenIssues(result.error.issues);

    const keyProblems = issues.flatMap((issue) => mendKeys(issue, root, file));
    problems.push(...keyProblems);
    if (keyProblems.length > 0) continue;

    for (const { path } of issues) if (path.length === 1) unsound.add(String(path[0]));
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
    // A key that resembles none of ours may well be `password`.
    const secret = meant === undefined || meant.endsWith('Keys');
    const problem = locate({ path, ...fault, secret }, root, file);
    const match = nearest(root, path);
    remove(match);
    if (meant && match.parent && !childOf(match.parent, meant)) setChild(match.parent, meant, match.node);
    return problem;
  });
}

function mendValues(issues: readonly Issue[], root: SourceNode, file: string): LocatedProblem[] {
  const removals: Match[] = [];
  const problems = issues.map((issue) => {
    const match = nearest(root, issue.path);
    const standIn = match.rest.length === 1 ? standInFor(issue.path, root) : undefined;
    const fault = { ...explain(issue, match), ...(standIn && { mend: standIn.mend }) };
    const problem = locate({ path: issue.path, ...fault }, root, file);
    if (standIn) {
      const { path, position } = match.node;
      setChild(match.node, String(match.rest[0]), {
        path: [...path, ...match.rest],
        position,
        value: standIn.value,
      });
    } else {
      removals.push(match);
    }
    return problem;
  });
  // Removing sooner would shift the list positions that other issues refer to.
  removals.forEach(remove);
  return problems;
}

/** What to assume for a required key that is missing, and how to ask for it. */
function standInFor(path: Path, root: SourceNode): StandIn | undefined {
  const [first, , third] = path;
  if (path.length === 1 && first === 'region') {
    return { value: 'us-east-1', mend: 'Add a line such as "region: us-east-1".' };
  }
  if (path.length === 1 && first === 'allowFrom') {
    const mend = 'List the addresses that you connect from, such as "allowFrom: [198.51.100.7]".';
    return { value: '198.51.100.7', mend };
  }
  if (first === 'tenants' && third === 'slot') {
    const [free] = freeSlots(slotsIn(root));
    return free === undefined ? undefined : { value: String(free), mend: slotMend(free) };
  }
  return undefined;
}

function slotsIn(root: SourceNode): number[] {
  const tenants = childOf(root, 'tenants')?.value;
  return tenants instanceof Map
    ? [...tenants.values()].map((tenant) => Number(childOf(tenant, 'slot')?.value))
    : [];
}
