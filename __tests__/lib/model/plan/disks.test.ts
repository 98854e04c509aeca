import { assignDevices } from '../../../../lib/model/plan/disks';

test('each node counts its devices from /dev/xvdf, whatever the order in the file', () =>
  expect(assignDevices(['a/db/logs', 'a/db/data', 'a/web/data'], {})).toEqual({
    'a/db/data': '/dev/xvdf',
    'a/db/logs': '/dev/xvdg',
    'a/web/data': '/dev/xvdf',
  }));

test('a new disk moves no other, and does not take the name of one that is leaving', () =>
  expect(
    assignDevices(['a/db/cache', 'a/db/logs'], { 'a/db/data': '/dev/xvdf', 'a/db/logs': '/dev/xvdg' }),
  ).toEqual({ 'a/db/logs': '/dev/xvdg', 'a/db/cache': '/dev/xvdh' }));

test('all 16 disks of a node can be exchanged in one edit', () => {
  const ids = (prefix) => Array.from({ length: 16 }, (_, i) => `a/db/${prefix}${i}`);
  expect(new Set(Object.values(assignDevices(ids('new'), assignDevices(ids('old'), {})))).size).toBe(16);
});
