import type { TerraformResource } from 'cdktf';
import { Construct } from 'constructs';
import type { ForgetTenantsInput, StackName } from '../lib/hooks/forget';
import { REGISTRATION_VARIABLE } from '../lib/hooks/input';
import { expr } from './hcl';
import { addDependencies, onSynthesis, resourcesOf } from './stack-resources';
import type { StateCheck } from './state-check';
import { hookProvisioner, Step } from './step';

export interface SecretCleanupProps extends StackName {
  readonly check: StateCheck;
}

/** The block of each stack that a destroy removes last. It is in the states of 0.1.0 too, which a new hook would not be. */
const LAST_BLOCK = { lab: 'layout', cluster: 'anchor' };

/** The secrets, and the egress VPC, which does not depend on the last block by itself. */
const BEFORE_LAST_BLOCK = ['tls_private_key', 'random_password', 'aws_vpc'];

/** Removes secrets from `.hoplab/` when a deploy removes their tenant, and when a destroy has removed all else. */
export class SecretCleanup extends Construct {
  constructor(
    scope: Construct,
    id: string,
    private readonly props: SecretCleanupProps,
  ) {
    super(scope, id);
    const { lab, part, check } = props;
    const removal = expr(check.result('removal'));
    const input: ForgetTenantsInput = { lab, part, tenants: check.tenants, removal };
    new Step(this, 'forget_tenants', {
      step: 'forget-tenants',
      inputs: { stack: input },
      watched: { stack: { removal } },
      dependsOn: [],
    });
    // The stack's other blocks do not exist yet.
    onSynthesis(this, () => this.addLastHook(resourcesOf(this)));
  }

  private addLastHook(resources: readonly TerraformResource[]): void {
    const { lab, part } = this.props;
    const last = resources.find(({ friendlyUniqueId }) => friendlyUniqueId === LAST_BLOCK[part]);
    if (!last) throw new Error(`The ${part} stack has no block named ${LAST_BLOCK[part]}`);
    const environment = { [REGISTRATION_VARIABLE]: JSON.stringify({ lab, part } satisfies StackName) };
    last.addOverride('provisioner', [
      hookProvisioner(this, 'forget-stack', { when: 'destroy', environment }),
    ]);
    for (const each of resources)
      if (BEFORE_LAST_BLOCK.includes(each.terraformResourceType)) addDependencies(each, [last]);
  }
}
