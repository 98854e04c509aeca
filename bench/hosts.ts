import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { HOPLAB_PROGRAM } from '../lib/base/package-files';
import { APP, compare, type Comparison, hoplab, inScratchFolder } from './compare';
import { unbootedLab, withoutSteps, writeLabs, writeProjectFile } from './labs';
import { RELEASE, releaseFolder } from './release';

const ROUNDS_WITH_NO_CHANGES = 3;
const STACKS = '.hoplab/sandbox/cdktf.out/stacks';
/** With the proxy, and one hop for each tenant. */
const FIFTY = unbootedLab({ tenants: 7, nodes: 6 });
const FIVE = unbootedLab({ tenants: 1, nodes: 3 });

type Run = (...command: string[]) => number;

/** The real provider against the sandbox's AWS API. The hosts do not boot, so the steps that would log in do nothing. */
export async function benchHosts(): Promise<Comparison[]> {
  const release = await releaseFolder();
  const releaseApp = ['scripts/start.js', 'main.ts'].map((path) => join(release, path));
  const cdktf = join(release, 'node_modules/.bin/cdktf');
  const before = await inNewSandbox(FIFTY, releaseApp, (run) => ({
    deploy: run(cdktf, 'deploy', 'lab_*', '--auto-approve'),
    destroy: run(cdktf, 'destroy', 'lab_*', '--auto-approve'),
  }));
  const [fifty, five] = [await inNewSandbox(FIFTY, APP, life), await inNewSandbox(FIVE, APP, life)];
  const single = (title: string, target: number, ours: number, baseline: number): Comparison => ({
    title,
    target,
    ours: [ours],
    baseline: [baseline],
  });
  return [
    single('Deploying 50 hosts, against 5', 1.5, fifty.deploy, five.deploy),
    single(`Deploying 50 hosts, against cdktf at ${RELEASE}`, 0.4, fifty.deploy, before.deploy),
    single(`Destroying 50 hosts, against cdktf at ${RELEASE}`, 0.5, fifty.destroy, before.destroy),
    { title: 'A deploy of 50 hosts with no changes, against terraform plan', target: 1.3, ...fifty.again },
    { title: 'A deploy of 5 hosts with no changes, against terraform plan', target: 1.3, ...five.again },
  ];
}

async function life(
  run: Run,
): Promise<{ deploy: number; destroy: number; again: Pick<Comparison, 'ours' | 'baseline'> }> {
  const deploy = run('node', HOPLAB_PROGRAM, 'deploy', 'lab', '--yes');
  // Each side fails if there is a change.
  const plans = ['lab', 'cluster'].map(
    (part) => `terraform -chdir=${STACKS}/lab_${part} plan -detailed-exitcode`,
  );
  const again = await compare(
    ROUNDS_WITH_NO_CHANGES,
    () => run('node', HOPLAB_PROGRAM, 'deploy', 'lab'),
    () => run('sh', '-c', plans.join(' && ')),
  );
  return { deploy, again, destroy: run('node', HOPLAB_PROGRAM, 'destroy', 'lab', '--yes') };
}

/** `work` gets a function that runs a command in a new project, and returns its seconds. */
function inNewSandbox<T>(
  settings: object,
  app: readonly string[],
  work: (run: Run) => T | Promise<T>,
): Promise<T> {
  return inScratchFolder(async (cwd) => {
    writeLabs(cwd, { lab: settings });
    writeProjectFile(cwd, app);
    mkdirSync(join(cwd, STACKS, 'lab_lab'), { recursive: true });
    const override = withoutSteps(['configure_exit', 'configure_tenant', 'verify']);
    writeFileSync(join(cwd, STACKS, 'lab_lab', 'override.tf.json'), override);
    hoplab(['sandbox', 'up', '--no-puppet', '--no-pods'], { stdio: 'pipe' });
    try {
      return await work((...command) => {
        const started = performance.now();
        hoplab(['sandbox', 'exec', '--', ...command], { cwd, stdio: 'pipe' });
        return (performance.now() - started) / 1000;
      });
    } finally {
      hoplab(['sandbox', 'down'], { stdio: 'pipe' });
    }
  });
}
