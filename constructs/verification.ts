import type { ITerraformDependable } from 'cdktf';
import { Construct } from 'constructs';
import { tenantKeyIds } from '../lib/model/plan/names';
import { STATE_NAMES } from '../lib/model/stored/state-names';
import { addressOf, expr } from './hcl';
import type { WithManifest } from './lab-manifest';
import type { WithPlan } from './props';
import { Step } from './step';

export interface VerificationProps extends WithPlan, WithManifest {
  /** It follows these, and runs again whenever one of them has. */
  readonly after: readonly Step[];
  /** What must be in place before it runs. */
  readonly dependsOn: readonly ITerraformDependable[];
}

/** Ends a deploy with `hoplab verify`, whose failure fails the deploy. */
export class Verification extends Construct {
  constructor(scope: Construct, id: string, { plan, manifest, after, dependsOn }: VerificationProps) {
    super(scope, id);
    const tenantKeys = Object.keys(plan.tenants).flatMap(tenantKeyIds);
    const runs = after.map(({ resource }) => `values(${addressOf(resource)})[*].id`);
    new Step(this, STATE_NAMES.verify, {
      step: 'verify',
      inputs: { lab: manifest.wholeInput({ keys: tenantKeys, clients: 'all' }) },
      dependsOn,
      triggers: { steps: expr(`sha256(join(",", concat(${runs.join(', ')})))`) },
    });
  }
}
