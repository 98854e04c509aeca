import type { ITerraformDependable } from 'cdktf';
import { Construct } from 'constructs';
import { SETUP_REVISION } from '../lib/configure/revision';
import { keyIds, MIRROR, PROXY, tenantKeyIds } from '../lib/plan/names';
import { mirrorSlice, proxySlice, tenantSlice } from '../lib/plan/slices';
import type { Plan } from '../lib/plan/types';
import { mapValues } from '../lib/records';
import type { LabManifest } from './lab-manifest';
import { Step } from './step';

export interface HostSetupProps {
  readonly plan: Plan;
  readonly manifest: LabManifest;
  /** What SSH needs in order to get through. */
  readonly dependsOn: readonly ITerraformDependable[];
}

/** Pushes everything that may change over SSH: first squid, then each tenant's hosts and the mirror. */
export class HostSetup extends Construct {
  readonly steps: readonly Step[];

  constructor(scope: Construct, id: string, { plan, manifest, dependsOn }: HostSetupProps) {
    super(scope, id);
    const keysFor = (hosts: readonly string[]): string[] => [keyIds.operator, ...hosts.map(keyIds.host)];
    const triggers = { revision: SETUP_REVISION };

    const proxy = new Step(this, 'configure_proxy', {
      step: 'configure-proxy',
      inputs: { [PROXY]: manifest.stepInput(proxySlice(plan), keysFor([PROXY])) },
      dependsOn: [...dependsOn, manifest.resource],
      triggers,
    });
    const tenants = new Step(this, 'configure_tenant', {
      step: 'configure-tenant',
      inputs: mapValues(plan.tenants, ({ name, hops, nodes }) =>
        manifest.stepInput(tenantSlice(plan, name), keysFor([...hops, ...nodes])),
      ),
      dependsOn: [proxy.resource],
      triggers,
    });
    const mirrorKeys = [...keysFor([MIRROR]), ...Object.keys(plan.tenants).flatMap(tenantKeyIds)];
    const mirror = new Step(this, 'configure_mirror', {
      step: 'configure-mirror',
      inputs: MIRROR in plan.hosts ? { [MIRROR]: manifest.stepInput(mirrorSlice(plan), mirrorKeys) } : {},
      dependsOn: [proxy.resource],
      triggers,
    });
    this.steps = [proxy, tenants, mirror];
  }
}
