import type { TerraformResource } from 'cdktf';
import { Construct } from 'constructs';
import { keyIds } from '../lib/model/plan/names';
import type { ForgetHostsInput, ForgetTenantsInput } from '../lib/model/steps/inputs';
import { REGISTRATION_VARIABLE } from '../lib/model/steps/variables';
import type { StackName } from '../lib/model/stored/hook-inputs';
import { STATE_NAMES } from '../lib/model/stored/state-names';
import { expr } from './hcl';
import { hookCommand, hookProvisioner } from './hook-command';
import { addDependencies, onSynthesis, resourcesUnder } from './stack-resources';
import type { StateCheck, StateCheckProps } from './state-check';
import { Step } from './step';

export interface SecretCleanupProps extends StateCheckProps {
  /** It says whether this deploy removes a tenant. */
  readonly check: StateCheck;
}

/** The block of each stack that a destroy removes last. It is in the states of 0.1.0 too, which a new hook would not be. */
const LAST_BLOCK = { lab: 'layout', cluster: 'anchor' };

/** The secrets, and the egress VPC, which does not depend on the last block by itself. */
const BEFORE_LAST_BLOCK = ['tls_private_key', 'random_password', 'aws_vpc'];

/** A provisioner belongs to every key of its block. This starts hoplab for one key only. */
const ONLY_FOR_OPERATOR = ['sh', '-c', `[ "$0" != ${keyIds.operator} ] || exec "$@"`];

/** Removes secrets from `.hoplab/` when a deploy removes their tenant or host, and when a destroy has removed all else. */
export class SecretCleanup extends Construct {
  constructor(scope: Construct, id: string, { plan, part, check }: SecretCleanupProps) {
    super(scope, id);
    const { lab, existing } = plan;
    const removal = expr(check.result('removal'));
    const input: ForgetTenantsInput = { lab, part, tenants: check.tenants, removal };
    const tenants = new Step(this, 'forget_tenants', {
      step: 'forget-tenants',
      inputs: { stack: input },
      watched: { stack: { removal } },
      dependsOn: [],
    });
    if (part === 'lab') {
      const hosts = Object.values(existing).flatMap((host) => (host.key ? host.id : []));
      new Step(this, 'forget_hosts', {
        step: 'forget-hosts',
        inputs: { stack: { lab, hosts } satisfies ForgetHostsInput },
        dependsOn: [tenants.resource],
      });
    }
    // The lab's other blocks do not exist yet.
    onSynthesis(this, () => this.addLastHook({ lab, part }, resourcesUnder(scope)));
  }

  private addLastHook({ lab, part }: StackName, resources: readonly TerraformResource[]): void {
    const last = resources.find(({ friendlyUniqueId }) => friendlyUniqueId === LAST_BLOCK[part]);
    if (!last) throw new Error(`The ${part} stack has no block named ${LAST_BLOCK[part]}`);
    const environment = { [REGISTRATION_VARIABLE]: JSON.stringify({ lab, part }) };
    last.addOverride('provisioner', [
      hookProvisioner(this, 'forget-stack', { when: 'destroy', environment }),
    ]);
    const keys = resources.find(({ friendlyUniqueId }) => friendlyUniqueId === STATE_NAMES.keys);
    if (part === 'lab') {
      const interpreter = [...ONLY_FOR_OPERATOR, expr('each.key'), ...hookCommand(this)];
      keys?.addOverride('provisioner', [
        hookProvisioner(this, 'note-destroy', { when: 'destroy', environment, interpreter }),
      ]);
    }
    for (const each of resources)
      if (BEFORE_LAST_BLOCK.includes(each.terraformResourceType)) addDependencies(each, [last]);
  }
}
