import { join } from 'node:path';
import { windowsDisks } from '../../../../../lib/hosts/systems/windows/disks';
import { scratchFolder } from '../../../../support/folders';
import { machineIn } from './support/machine';

const folder = scratchFolder();
const GB = 2 ** 30;
const STORAGE = `. '${join(__dirname, 'support', 'storage.ps1')}'; `;

/** Disk n is the volume vol-0n. It arrives offline and read-only, and `data` is its partition. */
const attached = (Number, data?, sizeGb = 1) => ({
  Number,
  SerialNumber: `vol0${Number}_00000001.`,
  Size: sizeGb * GB,
  PartitionStyle: data ? 'GPT' : 'RAW',
  IsOffline: true,
  IsReadOnly: true,
  data: data && { size: GB - 17 * 2 ** 20, fileSystem: 'NTFS', ...data },
});
const online = (disk) => ({ ...disk, IsOffline: false, IsReadOnly: false });
const spec = (number, mount?, more = {}) => ({
  name: `d${number}`,
  volume: { id: `vol-0${number}` },
  sizeGb: 1,
  mount,
  isBlank: false,
  ...more,
});

function machineWith(...disks) {
  const machine = machineIn(folder, { disks });
  const exec = (command, options) => machine.node.exec(command.replace('"', `"${STORAGE}`), options);
  return { ...machine, node: { ...machine.node, exec } };
}

test('a blank disk is formatted and gets its letter, and a raw one only comes online', async () => {
  const { node, state } = machineWith(attached(1), attached(2));
  await windowsDisks.setUp(node, [spec(2, 'E', { isBlank: true }), spec(1, undefined, { isBlank: true })], 0);
  expect(state().disks).toEqual([online(attached(1)), online(attached(2, { letter: 'E' }))]);
  expect(await windowsDisks.failure(node, spec(2, 'E'))).toBeUndefined();
});

test('on a new node, used disks swap the letters that Windows gave them and grow, with no format', async () => {
  const { node, state, calls } = machineWith(attached(1, { letter: 'D' }, 3), attached(2, { letter: 'E' }));
  // The second still has the tag of a blank disk, as after a deploy that was cut off.
  await windowsDisks.setUp(node, [spec(1, 'E', { sizeGb: 3 }), spec(2, 'D', { isBlank: true })], 0);
  const shown = state().disks.map(({ data }) => [data.letter, Math.round(data.size / GB)]);
  expect([shown, calls('Format-Volume')]).toEqual([
    [
      ['E', 3],
      ['D', 1],
    ],
    [],
  ]);
});

test.each([
  ['has lost its partitions', [attached(1)], 'does not format it'],
  ['has lost its file system', [attached(1, { fileSystem: '' })], 'does not format it'],
  [
    "wants another volume's letter",
    [attached(1, {}), online(attached(2, { letter: 'D' }))],
    'Another volume has the letter D',
  ],
  ['is not attached', [attached(2)], 'vol-01 has not appeared'],
])('a used disk that %s is refused, and nothing is written', async (_, disks, words) => {
  const { node, calls } = machineWith(...disks);
  await expect(windowsDisks.setUp(node, [spec(1, 'D')], 0)).rejects.toThrow(words);
  expect(calls().filter(([name]) => name !== 'Set-Disk')).toEqual([]);
});

test('a released disk is offline, which verify notices', async () => {
  const { node } = machineWith(online(attached(1, { letter: 'D' })));
  await windowsDisks.release(node, spec(1, 'D'));
  expect(await windowsDisks.failure(node, spec(1, 'D'))).toBe('the volume vol-01 is not mounted at D:');
});
