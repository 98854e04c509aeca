import { APP, type Comparison, hoplab, inScratchFolder } from './compare';
import { writeLabs, writeProjectFile } from './labs';

const ROUNDS = 3;
const CDKTF = require.resolve('cdktf-cli/bundle/bin/cdktf');

/** In the sandbox. The labs have no Puppet or Octopus, whose time would hide that of the hops. */
export async function benchDeploy(): Promise<Comparison> {
  const [ours, baseline]: [number[], number[]] = [[], []];
  for (let round = 0; round < ROUNDS; round += 1) {
    ours.push(await deploySeconds(5));
    baseline.push(await deploySeconds(1));
  }
  return { title: 'Deploying five hops, against one', target: 1.3, ours, baseline };
}

function deploySeconds(jumphosts: number): Promise<number> {
  return inScratchFolder((project) => {
    const tenants = { a: { slot: 1, jumphosts, nodes: { web1: {} } } };
    writeLabs(project, { lab: { region: 'us-east-1', allowFrom: '198.51.100.7', tenants } });
    writeProjectFile(project, APP);
    hoplab(['sandbox', 'up', '--no-puppet', '--no-pods'], { stdio: 'pipe' });
    try {
      const started = performance.now();
      hoplab(['sandbox', 'exec', '--', 'node', CDKTF, 'deploy', 'lab_*', '--auto-approve'], { cwd: project });
      return (performance.now() - started) / 1000;
    } finally {
      hoplab(['sandbox', 'down'], { stdio: 'pipe' });
    }
  });
}
