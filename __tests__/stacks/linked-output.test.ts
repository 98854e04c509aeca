import { mkdirSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { App, Testing } from 'cdktf';
import { parseEnvironment } from '../../lib/environment';
import { addLab } from '../../stacks';
import { scratchFolder } from '../support/folders';
import { yamlOf } from '../support/plans';
import '../support/synth';

const base = realpathSync(scratchFolder());
const [project, target] = [join(base, 'project'), join(base, 'a', 'b', 'out')];
for (const folder of [project, target]) mkdirSync(folder, { recursive: true });
symlinkSync(target, join(project, 'cdktf.out'));
process.env.HOPLAB_HOME = join(project, '.hoplab');

const stacksOf = (name) =>
  addLab(new App({ outdir: join(project, 'cdktf.out') }), parseEnvironment(name, yamlOf()));

test('every relative path leads to its place from where the output folder really is', () => {
  const stacks = stacksOf('dev');
  for (const part of ['lab', 'cluster']) {
    const paths = Testing.synth(stacks[part]).match(/(?<=")\.\.\/[^"$]*/g);
    const places = new Set(paths.map((path) => resolve(target, 'stacks', `dev_${part}`, path)));
    expect(places).toEqual(
      new Set([
        resolve(__dirname, '../../scripts/hoplab.js'),
        process.cwd(),
        join(project, '.hoplab', 'state', `dev_${part}.tfstate`),
        ...(part === 'cluster' ? [join(project, '.hoplab', 'access', 'dev')] : []),
      ]),
    );
  }
});

test("a state that 0.1.0 wrote beside the link's target is not left behind", () => {
  const folder = join(base, 'a', 'b', '.hoplab', 'state');
  mkdirSync(folder, { recursive: true });
  const resources = [{ type: 'aws_vpc', name: 'lab', instances: [{ attributes: {} }] }];
  writeFileSync(join(folder, 'old_lab.tfstate'), JSON.stringify({ version: 4, resources }));
  expect(JSON.parse(Testing.synth(stacksOf('old').lab)).locals.state_fault).toContain(
    `The state of old_lab is in ${folder}/old_lab.tfstate`,
  );
});
