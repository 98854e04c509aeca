import { noteUnfinishedRun } from '../../../../lib/lab/state/unfinished-run';
import { buildPlan } from '../../../../lib/model/plan';
import { findLeftovers, removeLeftovers } from '../../../../lib/operations/deploy/leftovers';
import {
  environmentOf,
  launch,
  smallLab,
  stateOfInstance,
  tagsFor,
  useAws,
  vpcExists,
} from '../sweep/support';

useAws();

test('nothing is looked for after a run that finished', async () => {
  await smallLab(tagsFor('calm'));
  expect(await findLeftovers(buildPlan(environmentOf('calm')), false)).toEqual([]);
});

test('only what was shown is removed, and nothing of a protected lab', async () => {
  const [plan, shown] = [buildPlan(environmentOf('cut')), await smallLab(tagsFor('cut'))];
  noteUnfinishedRun('cut');
  jest.spyOn(console, 'error').mockImplementation();
  expect(await findLeftovers({ ...plan, protected: true }, false)).toBeUndefined();
  const leftovers = await findLeftovers(plan, false);
  const later = await smallLab(tagsFor('cut'));
  await removeLeftovers(plan, leftovers);
  expect([await vpcExists(shown.VpcId), await vpcExists(later.VpcId)]).toEqual([false, true]);
});

test('a lab with hosts whose state is lost is not taken for leftovers', async () => {
  const instance = await launch((await smallLab(tagsFor('lost'))).SubnetId, tagsFor('lost'));
  const plan = buildPlan(environmentOf('lost'));
  noteUnfinishedRun('lost');
  await expect(findLeftovers(plan, false)).rejects.toThrow('has hosts in AWS, and its state is empty');
  expect(await stateOfInstance(instance)).toBe('running');
  expect(await findLeftovers(plan, true)).toContainEqual(expect.objectContaining({ id: instance }));
});
