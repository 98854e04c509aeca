// Builds the package's code into dist/. A checkout never runs what is there.
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { buildSync } from 'esbuild';
import { PACKAGE_ROOT, packagePath } from '../lib/base/package-files';

const NOT_BUNDLED = [
  // An app must share these with hoplab's constructs.
  ...['cdktf', 'cdktf-cli', 'constructs', '@cdktf/*'],
  // It loads its native parts from its own folder.
  'ssh2',
  // Node parses all of a bundle at each start, and few commands need these.
  ...['@aws-sdk/*', '@kubernetes/*', 'listr2', 'node-forge', 'sshpk', 'undici'],
  // hoplab finds its own folder by this name.
  'hoplab',
];

rmSync(packagePath('dist'), { recursive: true, force: true });
buildSync({
  absWorkingDir: PACKAGE_ROOT,
  // An ssh_config that release 0.1.0 wrote names dist/scripts/hoplab.js.
  entryPoints: { index: 'index.ts', 'scripts/hoplab': 'scripts/cli.ts' },
  outdir: 'dist',
  bundle: true,
  external: NOT_BUNDLED,
  platform: 'node',
  target: 'node20',
  // A module behind `import()` still runs only when it is asked for.
  supported: { 'dynamic-import': false },
});
const tsc = [require.resolve('typescript/bin/tsc'), '--project', 'tsconfig.build.json'];
// `npm pack --json` owns stdout.
execFileSync(process.execPath, tsc, { cwd: PACKAGE_ROOT, stdio: ['ignore', 2, 2] });
