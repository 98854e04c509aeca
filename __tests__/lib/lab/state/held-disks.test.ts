import { surveyDisks } from '../../../../lib/lab/state/held-disks';

const block = (type, name, entries) => ({
  type,
  name,
  instances: Object.entries(entries).map(([index_key, attributes]) => ({ index_key, attributes })),
});

test("Terraform is told each disk's device and zone, and which hosts have had a disk", () => {
  const resources = [
    block('aws_volume_attachment', 'data_disks', { 'a/db/logs': { device_name: '/dev/xvdf' } }),
    block('aws_ebs_volume', 'data_disks', { 'a/db/logs': { availability_zone: 'us-east-1a' } }),
    block('aws_instance', 'hosts', {
      'a/db': { volume_tags: null },
      'a/old': { volume_tags: {} },
      'a/web': { volume_tags: { Name: 'web' } },
    }),
  ];
  expect(
    Object.values(surveyDisks({ resources }, ['a/db/data', 'a/db/logs'])).map((each) => JSON.parse(each)),
  ).toEqual([
    { 'a/db/logs': '/dev/xvdf', 'a/db/data': '/dev/xvdg' },
    { 'a/db/logs': 'us-east-1a' },
    ['a/db', 'a/old'],
  ]);
});

test('a disk that is put back after its removal was refused keeps its device, and one that was deleted does not', () => {
  const volumes = { 'a/db/data': { device: '/dev/xvdh' }, 'a/db/logs': { device: '/dev/xvdg' } };
  const resources = [
    block('aws_ebs_volume', 'data_disks', { 'a/db/logs': { availability_zone: 'us-east-1a' } }),
    block('terraform_data', 'manifest', {
      '': { input: { value: { json: JSON.stringify({ version: 1, volumes }) } } },
    }),
  ];
  expect(JSON.parse(surveyDisks({ resources }, Object.keys(volumes)).diskDevices)).toEqual({
    'a/db/data': '/dev/xvdf',
    'a/db/logs': '/dev/xvdg',
  });
});
