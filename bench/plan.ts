import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { APP, compare, type Comparison, hoplab, inScratchFolder, NODES } from './compare';
import { unbootedLab, withoutSteps, writeLabs } from './labs';

const WITHOUT = { ...unbootedLab({ tenants: 1, nodes: NODES }), puppet: { server: 'puppet.example.com' } };
const WITH = {
  ...WITHOUT,
  octopus: { url: 'https://octopus.example.com', environments: 'Test', roles: 'lab' },
};

// A plan runs no provisioner, so the state to plan against can be made without them.
const STEPS = [
  'check_outside_servers',
  'configure_exit',
  'configure_tenant',
  'check_servers',
  'enrol',
  'verify',
];

/** `terraform plan` with no changes, in the sandbox, for the same lab with and without certificates. */
export function benchPlan(): Promise<Comparison> {
  return inScratchFolder(async (project) => {
    const exec = (script: string): void =>
      hoplab(['sandbox', 'exec', '--', 'sh', '-ec', script, 'sh', ...APP], { cwd: project });
    const terraform = (lab: string, args: string): string => `terraform -chdir=out/stacks/${lab}_lab ${args}`;

    writeLabs(project, { with: WITH, without: WITHOUT });
    writeFileSync(join(project, 'override.tf.json'), withoutSteps(STEPS));
    hoplab(['sandbox', 'up', '--no-puppet', '--no-pods']);
    try {
      exec('CDKTF_OUTDIR=out node "$@"');
      for (const lab of ['with', 'without']) {
        const override = `out/stacks/${lab}_lab/override.tf.json`;
        exec(
          `cp override.tf.json ${override}; ${terraform(lab, 'init')}; ${terraform(lab, 'apply -auto-approve -parallelism=50')}; rm ${override}`,
        );
      }
      // With this flag, a plan that has changes fails.
      const plan = (lab: string) => (): void => exec(terraform(lab, 'plan -detailed-exitcode'));
      return {
        title: `Planning ${NODES} nodes with certificates`,
        target: 1.1,
        ...(await compare(5, plan('with'), plan('without'))),
      };
    } finally {
      hoplab(['sandbox', 'down']);
    }
  });
}
