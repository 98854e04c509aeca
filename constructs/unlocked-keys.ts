import { ConfigMapV1 } from '@cdktf/provider-kubernetes/lib/config-map-v1';
import type { ITerraformDependable, TerraformResource } from 'cdktf';
import { Construct } from 'constructs';
import { keyBy, mapValues } from 'es-toolkit';
import { UNLOCKED_OWNER } from '../lib/hosts/job-pod/pod-spec';
import { lockedHostsOf } from '../lib/model/plan/hosts';
import type { UnlockInput } from '../lib/model/steps/inputs';
import { addBlock, addressOf, expr, forEachId } from './hcl';
import type { WithLabFacts } from './lab-facts';
import type { WithPlan } from './props';
import { Step } from './step';
import type { WithNamespaces } from './tenant-namespaces';

export interface UnlockedKeysProps extends WithPlan, WithNamespaces, WithLabFacts {
  /** What must be in place before it runs. */
  readonly dependsOn: readonly ITerraformDependable[];
}

/**
 * The Secrets for keys that have a passphrase. A step writes them, because Terraform 1.10 keeps all of a Secret
 * in state. Terraform manages only an empty ConfigMap that owns them, and the cluster deletes them along with it.
 */
export class UnlockedKeys extends Construct {
  readonly resources: readonly TerraformResource[] = [];

  constructor(scope: Construct, id: string, { plan, namespaces, lab, dependsOn }: UnlockedKeysProps) {
    super(scope, id);
    const tenants = Object.values(plan.tenants)
      .filter((tenant) => tenant.namespace !== undefined && lockedHostsOf(plan, tenant).length > 0)
      .map(({ name }) => name);
    if (tenants.length === 0) return;

    const owners = addBlock(ConfigMapV1, this, 'unlocked_owners', {
      ...namespaces.inEach(UNLOCKED_OWNER),
      forEach: forEachId(tenants),
    });
    const step = new Step(this, 'unlock_keys', {
      step: 'unlock-keys',
      inputs: mapValues(keyBy(tenants, String), (tenant): UnlockInput & { keys: string } => ({
        lab: plan.lab,
        tenant,
        ownerUid: expr(`${addressOf(owners)}["${tenant}"].metadata[0].uid`),
        // This makes it run again for another key.
        keys: expr(`${lab.facts}.tenants["${tenant}"].lockedKeys`),
      })),
      dependsOn,
    });
    this.resources = [owners, step.resource];
  }
}
