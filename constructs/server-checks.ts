import type { ITerraformDependable } from 'cdktf';
import { Construct } from 'constructs';
import { keyBy, mapValues, omit } from 'es-toolkit';
import { endpointsOf, SERVER_NAMES, serversUsedBy } from '../lib/model/enrolment';
import { serversSlice } from '../lib/model/plan/slices';
import { literal } from './hcl';
import type { WithManifest } from './lab-manifest';
import type { WithPlan } from './props';
import { Step } from './step';

export interface ServerChecksProps extends WithPlan, WithManifest {
  /** What must be in place before it runs. */
  readonly dependsOn: readonly ITerraformDependable[];
}

/** Calls each server that is reached through the lab: at first, and whenever the way to it changes. */
export class ServerChecks extends Construct {
  readonly step: Step;

  constructor(scope: Construct, id: string, { plan, manifest, dependsOn }: ServerChecksProps) {
    super(scope, id);
    const viaLab = serversUsedBy(plan, Object.values(plan.hosts)).filter(({ name, part }) =>
      endpointsOf(name, part.access).some(({ via }) => via),
    );
    const servers = keyBy(viaLab, ({ name }): string => name);
    this.step = new Step(this, 'check_servers', {
      step: 'check-servers',
      inputs: mapValues(servers, ({ name, part }) =>
        manifest.stepInput(serversSlice({ ...omit(plan, SERVER_NAMES), [name]: part }), {}),
      ),
      watched: mapValues(servers, ({ part }) => literal(part.access)),
      dependsOn,
    });
  }
}
