import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { duration } from '../lib/base/duration';
import { HoplabError, reportError } from '../lib/base/errors';
import { HOPLAB_PROGRAM, PACKAGE_ROOT, packagePath } from '../lib/base/package-files';

const HOPLAB = ['node', HOPLAB_PROGRAM];
const IN_SANDBOX = [...HOPLAB, 'sandbox', 'exec', '--'];

async function step(title: string, [program = '', ...args]: readonly string[]): Promise<void> {
  console.error(`\n==> ${title}`);
  const env = { ...process.env, HOPLAB_ENV: 'lab', HOPLAB_ENVIRONMENTS: packagePath('environments') };
  const [code] = (await once(spawn(program, args, { cwd: PACKAGE_ROOT, env, stdio: 'inherit' }), 'exit')) as [
    number | null,
  ];
  if (code !== 0) throw new HoplabError(`The demo stopped at: ${title}`);
}

async function demo(): Promise<void> {
  // Ctrl-C ends the step that is running, and the sandbox is still taken down.
  process.on('SIGINT', () => undefined);
  // Its drawing is for a screen, and would be a third of a log.
  if (process.stdout.isTTY) await step('hoplab check lab', [...HOPLAB, 'check', 'lab']);
  await step('hoplab sandbox up', [...HOPLAB, 'sandbox', 'up']);
  try {
    await step('hoplab deploy lab --yes', [...IN_SANDBOX, ...HOPLAB, 'deploy', 'lab', '--yes']);
    await step('hoplab verify lab', [...IN_SANDBOX, ...HOPLAB, 'verify', 'lab']);
    await step('hoplab sandbox records, with the nodes enrolled', [...HOPLAB, 'sandbox', 'records']);
    await step('an AWX job in a pod, over the five hops of org1', [
      ...HOPLAB,
      ...['sandbox', 'job', '--inventory', 'lab--org1', '--module', 'command', '--args', 'hostname -f'],
    ]);
    await step('hoplab destroy lab --yes', [...IN_SANDBOX, ...HOPLAB, 'destroy', 'lab', '--yes']);
    await step('hoplab sandbox records, cleaned up', [...HOPLAB, 'sandbox', 'records']);
  } finally {
    await step('hoplab sandbox down', [...HOPLAB, 'sandbox', 'down']);
  }
  const time = duration(performance.now());
  console.log(
    `\nThe lab was deployed, enrolled, provisioned, verified, reached by a job and destroyed, in ${time}.`,
  );
}

demo().catch((error: unknown) => (process.exitCode = reportError(error)));
