/** Puts zod's issues into our words. */
import type { z } from 'zod';
import type { Fault } from '../model/settings/schema/faults';
import { type KeyPath, type Match, UNFIT } from './source-tree';

export type Issue = z.core.$ZodIssue & { readonly path: KeyPath };

const EXPECTED: Readonly<Record<string, string>> = {
  string: 'text',
  array: 'a list',
  object: 'a mapping of keys to values',
  record: 'a mapping of names to values',
};

/** Like those of the fields, an issue's message is what was expected. */
export const expectedValue: z.core.$ZodErrorMap = (issue) =>
  issue.code === 'invalid_type' ? EXPECTED[issue.expected] : undefined;

/** Replaces each failed union with the issues of the form that the author was using. */
export function flattenIssues(issues: readonly z.core.$ZodIssue[], prefix: KeyPath = []): Issue[] {
  return issues.flatMap((issue) => {
    const path = [...prefix, ...(issue.path as KeyPath)];
    if (issue.code !== 'invalid_union') return [{ ...issue, path }];
    const meant = issue.errors.find((form) => !form.some(isWrongKind)) ?? issue.errors[0] ?? [];
    return flattenIssues(meant, path);
  });
}

function isWrongKind(issue: z.core.$ZodIssue): boolean {
  return issue.code === 'invalid_type' && issue.path.length === 0;
}

export function explain(issue: Issue, { node, rest }: Match): Fault {
  if (node.fault && node.value === UNFIT) return node.fault;
  if (issue.code === 'custom') return issue.params as Fault;
  const expected = issue.message;
  if (typeof rest.at(-1) === 'string')
    return { message: 'This key is required.', mend: `Add it, as ${expected}.` };
  if (node.value === null) return { message: 'This has no value.', mend: `Write ${expected}.` };
  if (typeof node.value === 'string')
    return { message: 'This value does not fit.', mend: `Write ${expected}.` };
  if (Array.isArray(node.value)) {
    return { message: `This is a list of ${node.value.length}.`, mend: `Write ${expected}.` };
  }
  const hint = expected === EXPECTED.string ? ', in quotes if it holds ": "' : '';
  return { message: 'This is a mapping.', mend: `Write ${expected}${hint}.` };
}
