import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { HoplabError } from '../../../../lib/base/errors';
import { writeInventory } from '../../../../lib/lab/inventory/workstation';
import { findLab, readLab } from '../../../../lib/lab/state/lab';
import { useStatePlace } from '../../../../lib/lab/state/place';
import { statePath } from '../../../../lib/model/stored/state-place';
import { scratchFolder } from '../../../support/folders';
import { labOf, LAYOUTS, SERVERS, yamlOf } from '../../../support/plans';
import { synth } from '../../../support/synth';
import { writeState } from '../access/support';

const home = scratchFolder();
process.env.HOPLAB_HOME = home;
useStatePlace('local');
const file = statePath('dev_lab');
const SMALL = { ...SERVERS, tenants: { org1: { slot: 1, jumphosts: 1, nodes: { web1: {} } } } };
let good;

beforeEach(() => {
  rmSync(join(home, 'state'), { recursive: true, force: true });
  const lab = labOf(SMALL);
  writeState(home, lab);
  const state = JSON.parse(readFileSync(file, 'utf8'));
  const instances = Object.keys(lab.manifest.instances).map((id) => ({ index_key: id, attributes: { id } }));
  good = JSON.stringify({
    ...state,
    resources: [...state.resources, { type: 'aws_instance', name: 'hosts', instances }],
  });
  writeFileSync(file, good);
  writeFileSync(`${file}.backup`, good);
});

const RESTORE = /copy .*dev_lab\.tfstate\.backup over it/;

test.each([
  ['empty', '', RESTORE],
  ['missing', undefined, RESTORE],
  [
    'encrypted',
    '{"serial":3,"meta":{},"encrypted_data":"AAAA","encryption_version":"v0"}',
    /tofu state pull/,
  ],
  ['of an unknown version', '{"version":5,"resources":[]}', /version 5[^]*Upgrade hoplab/],
  ['an empty object', '{}', RESTORE],
  ['null', 'null', RESTORE],
  ['without its resources', '{"version":4}', RESTORE],
])(
  'commands and its own stack refuse a state that is %s, and say how to recover',
  async (_, content, advice) => {
    if (content === undefined) rmSync(file);
    else writeFileSync(file, content);
    await expect(findLab('dev')).rejects.toThrow(advice);
    const { lab, cluster } = synth();
    expect([lab.locals.state_fault, cluster.locals.state_fault]).toEqual([
      expect.stringMatching(advice),
      undefined,
    ]);
    expect(readFileSync(`${file}.backup`, 'utf8')).toBe(good);
  },
);

test('a state that sweep has set aside is not deployed, but that of an earlier life excuses no loss', async () => {
  const ofLife = (lineage) => JSON.stringify({ ...JSON.parse(good), lineage });
  rmSync(file);
  writeFileSync(`${file}.expired-1`, ofLife('first'));
  writeFileSync(`${file}.backup`, ofLife('first'));
  expect(await findLab('dev')).toBeUndefined();
  writeFileSync(`${file}.backup`, ofLife('second'));
  await expect(findLab('dev')).rejects.toThrow(RESTORE);
});

test('the empty file with which a first deploy starts, and a destroyed lab, are not deployed', async () => {
  writeFileSync(file, '{"version":4,"resources":[]}');
  expect(await findLab('dev')).toBeUndefined();
  writeFileSync(file, '');
  writeFileSync(`${file}.backup`, '');
  expect(await findLab('dev')).toBeUndefined();
});

test.each(Object.keys(LAYOUTS))('the manifest of the %s layout is taken for whole', async (layout) => {
  writeState(home, labOf(LAYOUTS[layout]));
  expect((await readLab('dev')).manifest.plan.lab).toBe('dev');
});

/** Copies of a value, each with one part removed or replaced by a value of another type. */
function* damaged(value, path = '') {
  if (typeof value !== 'object' || value === null) return;
  for (const [key, item] of Object.entries(value)) {
    const put = (other) =>
      Array.isArray(value) ? value.with(Number(key), other) : { ...value, [key]: other };
    yield [`${path}.${key} removed`, put(undefined)];
    yield [`${path}.${key} replaced`, put(typeof item === 'number' ? 'text' : 7)];
    if (key === 'json')
      for (const [at, copy] of damaged(JSON.parse(item), path)) yield [at, put(JSON.stringify(copy))];
    for (const [at, copy] of damaged(item, `${path}.${key}`)) yield [at, put(copy)];
  }
}

test('no wrong shape, down to the manifest and the keys, gives a raw error', async () => {
  const raw = [];
  let refused = 0;
  for (const [where, state] of damaged(JSON.parse(good))) {
    writeFileSync(file, JSON.stringify(state));
    try {
      writeInventory(await readLab('dev'));
    } catch (error) {
      if (error instanceof HoplabError) refused += 1;
      else raw.push(`${where}: ${error.message}`);
    }
  }
  expect(raw).toEqual([]);
  expect(refused).toBeGreaterThan(300);
}, 300_000);

test.each(['verify', 'awx', 'sweep'])('%s --json prints JSON for a damaged state', (command) => {
  writeFileSync(file, '{"version":4,"resources":7}');
  const cwd = join(home, 'project');
  mkdirSync(join(cwd, 'environments'), { recursive: true });
  writeFileSync(join(cwd, 'environments', 'dev.yaml'), yamlOf());
  const program = join(__dirname, '../../../../scripts/hoplab.js');
  const { status, stdout } = spawnSync('node', [program, command, 'dev', '--json'], {
    cwd,
    env: process.env,
  });
  expect([status, JSON.parse(stdout)]).toEqual([1, { ok: false, error: expect.stringMatching(RESTORE) }]);
});

test('a reader waits for a locked state that Terraform has emptied in order to rewrite it', async () => {
  writeFileSync(join(home, 'state', '.dev_lab.tfstate.lock.info'), '{}');
  writeFileSync(file, '');
  const rewrite = `console.log(); setTimeout(() => fs.copyFileSync(process.argv[1] + '.backup', process.argv[1]), 200)`;
  const writer = spawn('node', ['-e', rewrite, file]);
  await once(writer.stdout, 'data');
  expect((await findLab('dev'))?.manifest.vpcId).toBe('vpc-1');
});
