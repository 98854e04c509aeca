import { spawn } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runTerraform } from '../../../../lib/clients/terraform/run';
import { waitFor } from '../../../../sandbox/run';
import { toolchainEnv } from '../../../../sandbox/toolchain';
import { scratchFolder } from '../../../support/folders';

const scratch = scratchFolder();
const APPLY = ['apply', '-json', '-auto-approve'];
Object.assign(process.env, toolchainEnv());

function stackThatRuns(command) {
  const folder = mkdtempSync(join(scratch, 'stack-'));
  const step = { provisioner: [{ 'local-exec': { command } }] };
  writeFileSync(join(folder, 'main.tf.json'), JSON.stringify({ resource: { terraform_data: { step } } }));
  return folder;
}
const isLocked = (folder) => existsSync(join(folder, '.terraform.tfstate.lock.info'));
const statusIn = (folder) =>
  JSON.parse(readFileSync(join(folder, 'terraform.tfstate'), 'utf8')).resources[0].instances[0].status;

describe.each(['terraform', 'tofu'])('%s', (program) => {
  beforeAll(() => (process.env.TERRAFORM_BINARY_NAME = program));

  test('hands on every event, whole, and its exit code', async () => {
    const events = [];
    const folder = stackThatRuns('for n in $(seq 3000); do echo "é $n"; done; exit 3');
    const call = {
      folder,
      env: process.env,
      signal: new AbortController().signal,
      onEvent: (each) => events.push(each),
    };
    expect(await runTerraform(APPLY, call)).toBe(1);
    expect(events.flatMap(({ hook }) => /^é (\d+)$/.exec(hook?.output)?.[1] ?? []).map(Number)).toEqual(
      Array.from({ length: 3000 }, (_, n) => n + 1),
    );
    expect(events.at(-1).diagnostic).toMatchObject({ severity: 'error', address: 'terraform_data.step' });
  });

  test('when stopped, records the step as unfinished and releases its lock', async () => {
    const [folder, stopper] = [stackThatRuns('echo begun; exec sleep 50'), new AbortController()];
    const locked = [];
    const onEvent = ({ hook }) =>
      hook?.output === 'begun' && (locked.push(isLocked(folder)), stopper.abort());
    await runTerraform(APPLY, { folder, env: process.env, signal: stopper.signal, onEvent });
    expect([...locked, isLocked(folder), statusIn(folder)]).toEqual([true, false, 'tainted']);
  });

  test("does the same when hoplab's whole process group is killed", async () => {
    const folder = stackThatRuns('touch begun; exec sleep 50');
    const script = `require(${JSON.stringify(require.resolve('../../../../lib/clients/terraform/run'))}).runTerraform(
      ${JSON.stringify(APPLY)}, { folder: process.argv[1], env: process.env, signal: new AbortController().signal, onEvent() {} })`;
    const child = spawn('node', ['--require', require.resolve('tsx/cjs'), '-e', script, folder], {
      detached: true,
      stdio: 'ignore',
      env: process.env,
    });
    await waitFor('the step to begin', 40_000, () => existsSync(join(folder, 'begun')));
    expect(isLocked(folder)).toBe(true);
    process.kill(-child.pid, 'SIGKILL');
    await waitFor('the lock to be released', 20_000, () => !isLocked(folder));
    expect(statusIn(folder)).toBe('tainted');
  });
});
