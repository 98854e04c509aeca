// Builds the package's code into dist/. A checkout never runs what is there.
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { type BuildOptions, buildSync } from 'esbuild';
import { PACKAGE_ROOT, packagePath } from '../lib/base/package-files';

const NOT_BUNDLED = [
  // An app must share these with hoplab's constructs.
  ...['cdktf', 'cdktf-cli', 'constructs', '@cdktf/*'],
  // These load files from their own folders, such as ssh2's native parts.
  ...['ssh2', 'tinyglobby'],
  // These are large, and no command that must start quickly needs them.
  ...['@aws-sdk/*', '@kubernetes/*', 'listr2', 'node-forge', 'sshpk', 'undici'],
  // hoplab finds its own folder by this name.
  'hoplab',
];
const OPTIONS: BuildOptions = {
  absWorkingDir: PACKAGE_ROOT,
  outdir: 'dist',
  platform: 'node',
  target: 'node20',
};

rmSync(packagePath('dist'), { recursive: true, force: true });
// With a chunk for each `import()`, Node parses only the code of the command that runs.
buildSync({
  ...OPTIONS,
  // An ssh_config that release 0.1.0 wrote names dist/scripts/hoplab.js.
  entryPoints: { index: 'index.ts', 'scripts/hoplab': 'scripts/cli.ts' },
  bundle: true,
  external: NOT_BUNDLED,
  splitting: true,
  format: 'esm',
});
// esbuild splits only ES modules. CommonJS starts faster, and every app can load it.
buildSync({
  ...OPTIONS,
  entryPoints: ['dist/**/*.js'],
  allowOverwrite: true,
  format: 'cjs',
  supported: { 'dynamic-import': false },
  // This pass would warn of the bundled libraries' code too.
  logLevel: 'error',
  logOverride: { 'empty-import-meta': 'error' },
  // Names stay, for stack traces.
  minifyWhitespace: true,
  lineLimit: 200,
});

const tsc = [require.resolve('typescript/bin/tsc'), '--project', 'tsconfig.build.json'];
// `npm pack --json` owns stdout.
execFileSync(process.execPath, tsc, { cwd: PACKAGE_ROOT, stdio: ['ignore', 2, 2] });
