import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { LogFile } from '../../../../lib/operations/deploy/log-file';
import { planDeploy } from '../../../../lib/operations/deploy/proposal';
import { StackRun } from '../../../../lib/operations/deploy/stack-run';
import { toolchainEnv } from '../../../../sandbox/toolchain';
import { scratchFolder } from '../../../support/folders';
import { ROOT } from '../../../support/project';

const scratch = scratchFolder();
const { signal } = new AbortController();
Object.assign(process.env, toolchainEnv());
let log;

beforeEach(() => {
  process.chdir(mkdtempSync(join(scratch, 'project-')));
  log = new LogFile('dev', 'deploy');
});
afterAll(() => process.chdir(ROOT));

function stackOf(config, name = 'one') {
  const folder = resolve(name);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'cdk.tf.json'), JSON.stringify(config));
  return new StackRun(
    { name, folder },
    { env: process.env, signal, log, planFolder: resolve('.'), parallelism: 10 },
  );
}
const holding = (input) => ({ resource: { terraform_data: { mine: { input } } } });
const stored = () =>
  JSON.parse(readFileSync('one/terraform.tfstate', 'utf8')).resources[0].instances[0].attributes.input.value;

describe.each(['terraform', 'tofu'])('%s', (program) => {
  beforeAll(() => (process.env.TERRAFORM_BINARY_NAME = program));

  test("takes the project's variable files, and applies the plan that was made, whatever has changed since", async () => {
    writeFileSync('terraform.tfvars', 'a = "file"\nb = "file"\n');
    writeFileSync('late.auto.tfvars.json', '{"b": "auto"}');
    const variable = { a: { default: 'default' }, b: { default: 'default' } };
    const run = stackOf({ variable, ...holding('${var.a} ${var.b}') });
    expect(await run.plan([])).toMatchObject({
      hasWork: true,
      changes: [{ action: 'create', isOwn: false }],
    });
    stackOf(holding('edited meanwhile'));
    await run.apply(() => undefined);
    expect(stored()).toBe('file auto');
  });

  test('runs init only in a new folder, or when Terraform asks for it', async () => {
    const inits = () => readFileSync(log.path, 'utf8').match(/Running: init/g).length;
    const needing = (...names) =>
      stackOf({
        terraform: {
          required_providers: Object.fromEntries(
            names.map((name) => [name, { source: `hashicorp/${name}` }]),
          ),
        },
      });
    await needing('tls').plan([]);
    await needing('tls').plan([]);
    expect(inits()).toBe(1);
    await needing('tls', 'random').plan([]);
    expect(inits()).toBe(2);
  });
});

test('a state that Terraform could not save stops the next plan', async () => {
  const run = stackOf(holding('x'));
  writeFileSync('one/errored.tfstate', '{}');
  await expect(run.plan([])).rejects.toThrow(/state push errored\.tfstate/);
  expect(existsSync('one/.terraform')).toBe(false);
});

test("a later stack's plan, even a failed one, counts only if those before it have nothing to do", async () => {
  const broken = stackOf(holding('${nothing.here}'), 'two');
  const options = { flags: [], signal, isLikelyDone: true };
  const first = stackOf(holding('x'));
  expect(await planDeploy([first, broken], options)).toMatchObject([{ hasWork: true }]);
  await first.apply(() => undefined);
  await expect(planDeploy([first, broken], options)).rejects.toThrow('plan of two failed');
});
