import { mapValues } from 'es-toolkit';
import { LAB_TAG } from '../../model/plan/names';
import { partitionOf } from '../../model/plan/partition';
import type { Plan } from '../../model/plan/types';

/** By operator, then by key. */
export type Condition = Readonly<Record<string, Readonly<Record<string, string | readonly string[]>>>>;

/** What one statement of a policy allows. */
export interface Grant {
  readonly sid: string;
  readonly actions: readonly string[];
  /** @default ['*'] */
  readonly resources?: readonly string[];
  readonly condition?: Condition;
  /** Set if a deploy and a destroy can do without it. */
  readonly isOptional?: true;
}

/** The lab that a policy is for. With `everyInstance`, also those that HOPLAB_INSTANCE makes of its file. */
export interface PolicySubject extends Plan {
  readonly everyInstance?: boolean;
}

export const RESOURCE_TAG = `aws:ResourceTag/${LAB_TAG}`;
export const REQUEST_TAG = `aws:RequestTag/${LAB_TAG}`;

/** The values that the lab's tag may have. */
export const labNames = ({ lab, everyInstance }: PolicySubject): string[] =>
  everyInstance ? [lab, `${lab}--*`] : [lab];

export const actionsOf = (service: string, names: string): string[] =>
  names
    .trim()
    .split(/\s+/)
    .map((name) => `${service}:${name}`);

export const inPartitionOf = (region: string, arn: string): string =>
  arn.replace(/^arn:aws:/, `arn:${partitionOf(region)}:`);

export function documentOf(grants: readonly Grant[], region: string): object {
  // A managed policy has room for 6,144 characters.
  const short = (values: string | readonly string[]): string | readonly string[] =>
    values.length === 1 ? String(values) : values;
  const Statement = grants.map(({ sid, actions, resources = ['*'], condition }) => ({
    Sid: sid,
    Effect: 'Allow',
    Action: short([...new Set(actions)].sort()),
    Resource: short(resources.map((arn) => inPartitionOf(region, arn))),
    Condition: condition && mapValues(condition, (tests) => mapValues(tests, short)),
  }));
  return { Version: '2012-10-17', Statement };
}
