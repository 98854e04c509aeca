import type { ITerraformDependable } from 'cdktf';
import { Construct } from 'constructs';
import { mapValues } from 'es-toolkit';
import { serversSlice } from '../lib/model/plan/slices';
import type { Plan, Server } from '../lib/model/plan/types';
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
    const hosts = Object.values(plan.hosts);
    const { puppet, octopus } = plan;
    const viaLab = (...servers: (Server | undefined)[]): boolean => servers.some((server) => server?.via);
    const plans: Record<string, Plan> = {
      ...(hosts.some((host) => host.puppet) &&
        viaLab(puppet?.access.server, puppet?.access.puppetdb) && {
          puppet: { ...plan, octopus: undefined },
        }),
      ...(hosts.some((host) => host.octopus) &&
        viaLab(octopus?.access.server) && { octopus: { ...plan, puppet: undefined } }),
    };
    this.step = new Step(this, 'check_servers', {
      step: 'check-servers',
      inputs: mapValues(plans, (one) => manifest.stepInput(serversSlice(one), {})),
      watched: mapValues(plans, (one) => literal({ ...(one.puppet ?? one.octopus)?.access })),
      dependsOn,
    });
  }
}
