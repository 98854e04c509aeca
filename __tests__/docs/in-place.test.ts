import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { parseEnvironment } from '../../lib/environment';
import { buildPlan } from '../../lib/model/plan';
import { groupsOf } from '../../lib/model/plan/layout';
import { edited, LABS } from '../e2e/parts/in-place-edits';

test('the slow test of edits has a row for each key that the reference says changes in place', () => {
  const reference = readFileSync(join(__dirname, '../../docs/environment-file.md'), 'utf8');
  const promised = [
    ...reference.matchAll(/^\| `([\w.]+)` .*(\| (grows )?in place\b|changes in place)/gm),
  ].map(([, key]) => key);
  // A lab can be joined to a company network in two ways.
  const tried = Object.values(LABS).flatMap(({ edits }) => edits.map(({ key }) => key));
  expect(tried.sort()).toEqual([...promised, 'company'].sort());
});

// Terraform deletes a group before it takes it off the hosts that stay, and AWS refuses that.
test.each(Object.entries(LABS))('undoing the edits of %s deletes no group that a host is in', (name, lab) => {
  const made = {
    first: 'eipalloc-00000001',
    second: 'eipalloc-00000002',
    boundary: 'arn:aws:iam::123456789012:policy/a',
  };
  const [undone, plan] = [lab.base, edited(lab, made)].map((file) =>
    buildPlan(parseEnvironment(name, stringify(file))),
  );
  const inUse = Object.values(plan.hosts).flatMap((host) => groupsOf(plan, host));
  expect(Object.keys(undone.groups)).toEqual(expect.arrayContaining(inUse));
});
