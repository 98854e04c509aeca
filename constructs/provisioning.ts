import type { ITerraformDependable, TerraformResource } from 'cdktf';
import { Construct } from 'constructs';
import { mapValues, pick, uniq } from 'es-toolkit';
import { get } from '../lib/base/records';
import { keyIds } from '../lib/model/plan/names';
import { stepsByTenant, tenantAlone } from '../lib/model/plan/user-code';
import type { ProvisionNeeds } from '../lib/model/steps/inputs';
import { STATE_NAMES } from '../lib/model/stored/state-names';
import { expr, literal } from './hcl';
import type { WithManifest } from './lab-manifest';
import type { WithPlan } from './props';
import { addDependencies } from './stack-resources';
import type { StateCheck } from './state-check';
import { Step } from './step';

export interface ProvisioningProps extends WithPlan, WithManifest {
  /** It reads the steps' files and secrets in every plan. */
  readonly stateCheck: StateCheck;
  /** These are made only once this machine is known to have Ansible and the steps' secrets. */
  readonly before: readonly TerraformResource[];
  /** What makes the nodes ready for the user's code. */
  readonly dependsOn: readonly ITerraformDependable[];
}

/** Runs each tenant's `provision` list. The step itself passes over what a node has run already. */
export class Provisioning extends Construct {
  readonly step: Step;

  constructor(
    scope: Construct,
    id: string,
    { plan, manifest, stateCheck, before, dependsOn }: ProvisioningProps,
  ) {
    super(scope, id);
    const lists = stepsByTenant(plan);
    const needs: ProvisionNeeds = {
      steps: Object.values(lists).flatMap((steps) =>
        steps.map((step) => pick(step, ['kind', 'file', 'secrets'])),
      ),
    };
    const check = new Step(this, 'check_provision', {
      step: 'check-provision',
      inputs: needs.steps.length > 0 ? { lab: literal(needs) } : {},
      watched: { lab: { steps: literal(lists), inputs: expr(stateCheck.result('provision')) } },
      dependsOn: [],
    });
    for (const each of before) addDependencies(each, [check.resource]);

    this.step = new Step(this, STATE_NAMES.provision, {
      step: 'provision',
      inputs: mapValues(lists, (_, tenant) => ({
        ...manifest.stepInput(tenantAlone(plan, tenant), {
          keys: [keyIds.machine(tenant)],
          clients: [tenant],
        }),
        tenant,
      })),
      watched: mapValues(lists, (steps, tenant) => ({
        steps: literal(steps),
        inputs: expr(`jsondecode(${stateCheck.result('provision')})["${tenant}"]`),
        nodes: uniq(steps.flatMap(({ hosts }) => hosts)).map((node) => ({
          ...literal(pick(get(plan.hosts, node), ['groups', 'varsJson'])),
          instance: manifest.instanceId(node),
        })),
      })),
      dependsOn,
    });
  }
}
