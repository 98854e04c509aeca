import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MAIN } from '../lib/operations/init/templates';
import { BARE_ENV, type Comparison } from './compare';
import { example, exampleOfSize, writeLabs } from './labs';
import { withPackage } from './package';

const ROUNDS = 5;
const MAX_MB = 500;
const EMPTY_APP = `const { App, TerraformStack } = require('cdktf');
const app = new App();
new TerraformStack(app, 'empty');
app.synth();`;

/** The example has 2 tenants, 6 hops and 2 nodes. */
const LABS = {
  example: example(),
  tenfold: exampleOfSize({ tenants: 20, hops: 3, nodes: 1 }),
  'half-wide': exampleOfSize({ tenants: 25, hops: 1, nodes: 9 }),
  wide: exampleOfSize({ tenants: 50, hops: 1, nodes: 9 }),
  'half-deep': exampleOfSize({ tenants: 1, hops: 16, nodes: 234 }),
  deep: exampleOfSize({ tenants: 2, hops: 16, nodes: 234 }),
};
type App = keyof typeof LABS | 'empty';

interface Run {
  readonly app: App;
  readonly s: number;
  readonly MB: number;
}

/** The app's own process, as cdktf starts it in a project that `hoplab init` made. */
export function benchSynthesis(): Promise<Comparison[]> {
  return withPackage((project): Comparison[] => {
    writeLabs(project, LABS);
    writeFileSync(join(project, 'main.ts'), MAIN);
    const apps = ['empty', ...Object.keys(LABS)] as App[];
    // The first start fills tsx's cache.
    synthesize(project, 'example');
    const runs = Array.from({ length: ROUNDS }, () => apps.map((app) => synthesize(project, app))).flat();
    const of = (app: App, unit: 's' | 'MB'): number[] =>
      runs.filter((run) => run.app === app).map((run) => run[unit]);
    const halved = (title: string, app: 'wide' | 'deep'): Comparison[] =>
      (['s', 'MB'] as const).map((unit) => ({
        title: `${title}, against half of that`,
        target: 2,
        unit,
        ours: of(app, unit),
        baseline: of(`half-${app}`, unit),
      }));
    return [
      {
        title: 'Synthesis of the example, against an empty app',
        target: 4,
        ours: of('example', 's'),
        baseline: of('empty', 's'),
      },
      {
        title: 'Ten times the example, against it',
        target: 3,
        ours: of('tenfold', 's'),
        baseline: of('example', 's'),
      },
      {
        title: 'Its memory, against the limit',
        target: 1,
        unit: 'MB',
        ours: of('tenfold', 'MB'),
        baseline: [MAX_MB],
      },
      ...halved('500 hosts in 50 tenants', 'wide'),
      ...halved('500 hosts in two chains of 16 hops', 'deep'),
    ];
  });
}

function synthesize(project: string, app: App): Run {
  const args = [
    '--require',
    join(__dirname, 'peak-memory.js'),
    ...(app === 'empty' ? ['-e', EMPTY_APP] : ['--require', 'tsx/cjs', 'main.ts']),
  ];
  const started = performance.now();
  const output = execFileSync(process.execPath, args, {
    cwd: project,
    env: { ...BARE_ENV, HOPLAB_ENV: app },
    encoding: 'utf8',
  });
  return { app, s: (performance.now() - started) / 1000, MB: Number(output.split('\n').at(-1)) / 1024 };
}
