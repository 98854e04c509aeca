import { synth } from '../support/synth';

const kmsKey = 'arn:aws:kms:us-east-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab';
const labWith = (db, more = {}) =>
  synth({ tenants: { a: { slot: 1, nodes: { db, web: {} } } }, ...more }).lab;
const db = { disks: { data: { sizeGb: 5 } }, instanceProfile: 'reader', tags: { tier: 'back' } };
const lab = labWith(db, { aws: { kmsKey } });

test("a volume is encrypted under the lab's key, and nothing of it comes from an instance", () => {
  const volumes = lab.resource.aws_ebs_volume.data_disks;
  expect(volumes).toMatchObject({ encrypted: true, kms_key_id: kmsKey, type: 'gp3' });
  expect(JSON.stringify([volumes, lab.locals.disk_specs])).not.toContain('aws_instance');
});

test("a node's tags and profile reach that node alone, and its tags reach its disk", () => {
  const { host_specs: hosts, disk_specs: disks } = lab.locals;
  const idsWith = (has) => Object.keys(hosts).filter((id) => has(hosts[id]));
  expect(idsWith(({ tags }) => tags.tier === 'back')).toEqual(['a/db']);
  expect(idsWith(({ profile }) => profile === 'reader')).toEqual(['a/db']);
  expect(disks).toEqual({
    'a/db/data': expect.objectContaining({ sizeGb: 5, tags: expect.objectContaining({ tier: 'back' }) }),
  });
});

test('disks, tags and a profile change no user data, so they replace no host', () => {
  const userData = ({ locals }) => Object.entries(locals).filter(([name]) => name.includes('user_data'));
  expect(userData(lab)).not.toEqual([]);
  expect(userData(lab)).toEqual(userData(labWith({})));
});
