import type { ITerraformDependable } from 'cdktf';
import { Construct } from 'constructs';
import { mapValues } from 'es-toolkit';
import { INSTALLER, keyIds, MIRROR, PROXY, REGISTRY, tenantKeyIds } from '../lib/model/plan/names';
import { installerSlice, mirrorSlice, serviceSlice, tenantSlice } from '../lib/model/plan/slices';
import type { Plan } from '../lib/model/plan/types';
import { SETUP_REVISION } from '../lib/model/stored/revision';
import type { LabManifest } from './lab-manifest';
import type { LabSecrets } from './lab-secrets';
import type { Step } from './step';
import { VerifiedStep } from './verified-step';

export interface HostSetupProps {
  readonly plan: Plan;
  readonly manifest: LabManifest;
  readonly secrets: LabSecrets;
  /** What SSH needs in order to get through. */
  readonly dependsOn: readonly ITerraformDependable[];
}

/** Pushes everything that may change over SSH: first squid or the registry, then all other hosts. */
export class HostSetup extends Construct {
  readonly steps: readonly Step[];

  constructor(
    scope: Construct,
    id: string,
    private readonly props: HostSetupProps,
  ) {
    super(scope, id);
    const { plan, manifest, secrets, dependsOn } = props;
    const triggers = { revision: SETUP_REVISION };

    // At most one of the two, which reaches the internet by itself.
    const exit = new VerifiedStep(this, 'configure_exit', {
      step: 'configure-shared',
      inputs: {
        ...this.sharedInput(PROXY, () => serviceSlice(plan, PROXY)),
        ...this.sharedInput(REGISTRY, () => serviceSlice(plan, REGISTRY), {
          registryKey: secrets.registry?.key,
        }),
      },
      dependsOn: [...dependsOn, manifest.resource],
      triggers,
    });
    const afterExit = { dependsOn: [...dependsOn, exit.resource], triggers };
    const tenants = new VerifiedStep(this, 'configure_tenant', {
      step: 'configure-tenant',
      inputs: mapValues(plan.tenants, ({ name, hops, nodes }) =>
        manifest.stepInput(tenantSlice(plan, name), keysFor([...hops, ...nodes])),
      ),
      ...afterExit,
    });
    const shared = new VerifiedStep(this, 'configure_shared', {
      step: 'configure-shared',
      inputs: {
        ...this.sharedInput(MIRROR, () => mirrorSlice(plan), {
          keys: Object.keys(plan.tenants).flatMap(tenantKeyIds),
        }),
        ...this.sharedInput(INSTALLER, () => installerSlice(plan)),
      },
      ...afterExit,
    });
    this.steps = [exit, tenants, shared];
  }

  /** A step's entry for a host that is no tenant's. Empty if the lab has no such host. */
  private sharedInput(
    host: string,
    slice: () => Plan,
    { keys = [], registryKey }: { keys?: readonly string[]; registryKey?: string } = {},
  ): Record<string, object> {
    const { plan, manifest } = this.props;
    if (!(host in plan.hosts)) return {};
    return { [host]: { ...manifest.stepInput(slice(), [...keysFor([host]), ...keys], registryKey), host } };
  }
}

/** The ids of the private keys that it takes to log in to these hosts and give them their lasting host keys. */
function keysFor(hosts: readonly string[]): string[] {
  return [keyIds.operator, ...hosts.map(keyIds.host)];
}
