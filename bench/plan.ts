import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { APP, compare, type Comparison, hoplab, inScratchFolder, NODES } from './compare';
import { writeLabs } from './labs';

const nodes = Object.fromEntries(Array.from({ length: NODES }, (_, n) => [`node${n}`, {}]));
const machine = { image: 'debian-12' };

// The sandbox does not boot Debian 12, so no guest competes for the processor.
const WITHOUT = {
  region: 'us-east-1',
  allowFrom: '198.51.100.7',
  defaults: machine,
  proxy: machine,
  puppet: { server: 'puppet.example.com' },
  tenants: { a: { slot: 1, jumphosts: [machine], nodes } },
};
const WITH = {
  ...WITHOUT,
  octopus: { url: 'https://octopus.example.com', environments: 'Test', roles: 'lab' },
};

// A plan runs no provisioner, so the state to plan against can be made without them.
const NO_OP = { provisioner: [{ 'local-exec': { command: 'true' } }] };
const STEPS = [
  'check_outside_servers',
  'configure_exit',
  'configure_tenant',
  'check_servers',
  'enrol',
  'verify',
];
const OVERRIDE = { resource: { terraform_data: Object.fromEntries(STEPS.map((step) => [step, NO_OP])) } };

/** `terraform plan` with no changes, in the sandbox, for the same lab with and without certificates. */
export function benchPlan(): Promise<Comparison> {
  return inScratchFolder(async (project) => {
    const exec = (script: string): void =>
      hoplab(['sandbox', 'exec', '--', 'sh', '-ec', script, 'sh', ...APP], { cwd: project });
    const terraform = (lab: string, args: string): string => `terraform -chdir=out/stacks/${lab}_lab ${args}`;

    writeLabs(project, { with: WITH, without: WITHOUT });
    writeFileSync(join(project, 'override.tf.json'), JSON.stringify(OVERRIDE));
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
