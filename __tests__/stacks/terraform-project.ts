/* Real Terraform or OpenTofu on the real lab stack, against the sandbox's AWS API on loopback. */
import { spawnSync } from 'node:child_process';
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { toolchainEnv } from '../../sandbox/toolchain';
import { scratchFolder } from '../support/folders';
import { yamlOf } from '../support/plans';

const ROOT = join(__dirname, '..', '..');
const scratch = scratchFolder();
const TARGETS = ['aws_vpc.lab', 'tls_private_key.keys', 'terraform_data.forget_tenants'].map(
  (block) => `-target=${block}`,
);
export const tenants = (...names) =>
  Object.fromEntries(names.map((name, index) => [name, { slot: index + 1, jumphosts: 1 }]));
export const TIMEOUT_MS = 600_000;

export function project(binary, { isLinked = false } = {}) {
  const base = mkdtempSync(join(scratch, 'project-'));
  let folder = join(base, 'first');
  mkdirSync(join(folder, 'environments'), { recursive: true });
  mkdirSync(join(base, 'a', 'b', 'out'), { recursive: true });
  if (isLinked) symlinkSync(join(base, 'a', 'b', 'out'), join(folder, 'cdktf.out'));
  const run = (cwd, command, args, variables) => {
    const env = {
      ...process.env,
      ...toolchainEnv(),
      HOPLAB_HOME: '',
      CDKTF_OUTDIR: 'cdktf.out',
      ...variables,
    };
    const { status, stdout, stderr } = spawnSync(command, args, { cwd, env, encoding: 'utf8' });
    return { status, output: `${stdout}${stderr}`.replace(/\s+/g, ' ') };
  };
  const terraform = ([action, ...args], variables) =>
    run(
      join(folder, 'cdktf.out', 'stacks', 'dev_lab'),
      binary,
      [action, '-no-color', '-input=false', ...args],
      variables,
    );
  const path = (...parts) => join(folder, '.hoplab', ...parts);
  return {
    path,
    terraform,
    synth(settings, { init = false } = {}) {
      writeFileSync(
        join(folder, 'environments', 'dev.yaml'),
        yamlOf({ cluster: undefined, tenants: tenants('org1'), ...settings }),
      );
      succeeds(run(folder, 'node', ['--require', require.resolve('tsx/cjs'), join(ROOT, 'main.ts')]));
      if (init) succeeds(terraform(['init', '-reconfigure']));
    },
    move() {
      renameSync(folder, join(base, 'second'));
      folder = join(base, 'second');
    },
    deploy: (variables) => terraform(['apply', '-auto-approve', ...TARGETS], variables),
    destroy: (variables) => terraform(['destroy', '-auto-approve'], variables),
    state: () => readFileSync(path('state', 'dev_lab.tfstate'), 'utf8'),
    write(file, content) {
      mkdirSync(dirname(path(file)), { recursive: true });
      writeFileSync(path(file), content);
    },
    filesWith: (secret) =>
      readdirSync(path(), { recursive: true }).filter(
        (file) => statSync(path(file)).isFile() && readFileSync(path(file), 'utf8').includes(secret),
      ),
  };
}

export function succeeds(result) {
  expect(result).toEqual({ status: 0, output: result.status === 0 ? result.output : '' });
}
export const refusal = (text) => ({ status: 1, output: expect.stringContaining(text) });
