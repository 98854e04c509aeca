import { describeChanges } from '../../../../lib/operations/deploy/describe';
import { planOf } from '../../../support/plans';
import { change, host } from './support';

const labWith = (db) => planOf({ tenants: { a: { slot: 1, nodes: { db } } } });
const deployed = labWith({ disks: { data: { sizeGb: 10 }, logs: { sizeGb: 5 } }, instanceProfile: 'app' });
const volume = (action, name) => change(action, `aws_ebs_volume.data_disks["a/db/${name}"]`);
const attachment = (action, name) => change(action, `aws_volume_attachment.data_disks["a/db/${name}"]`);
const described = (changes, wanted = deployed) =>
  describeChanges(changes, { deployed, wanted }).join(' ').replace(/\s+/g, ' ').trim();

test('a disk that leaves is a loss of data, apart from those that come or grow', () => {
  const changes = [
    ...[volume('delete', 'logs'), attachment('delete', 'logs')],
    ...[volume('create', 'cache'), attachment('create', 'cache'), volume('update', 'data')],
  ];
  expect(described(changes, labWith({ disks: { data: { sizeGb: 20 }, cache: { sizeGb: 1 } } }))).toBe(
    'LOSS OF DATA: delete 1 data disk, with every file: a/db/logs (5 GB) ' +
      'Data disks add a/db/cache (1 GB) change a/db/data (10 → 20 GB)',
  );
});

test('a volume that is replaced is a loss too', () =>
  expect(described([volume('replace', 'data'), attachment('replace', 'data')])).toBe(
    'LOSS OF DATA: delete 1 data disk, with every file: a/db/data (10 GB), and make an empty one in its place',
  ));

test("a node's replacement keeps its disks, and says so", () => {
  const text = described([change('replace', host('a/db')), attachment('replace', 'data')]);
  expect(text).toContain('keep and attach a/db/data');
  expect(text).not.toContain('LOSS');
});

test('a profile that leaves is named only where its node stays', () => {
  const hook = change('delete', 'terraform_data.release_profile["a/db"]');
  expect(described([hook], labWith({}))).toBe('Take profile off a/db');
  expect(described([hook, change('delete', host('a/db'))], planOf({ tenants: {} }))).not.toContain('profile');
});
