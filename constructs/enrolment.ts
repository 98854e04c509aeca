import type { ITerraformDependable } from 'cdktf';
import { Construct } from 'constructs';
import { keyIds, PROXY } from '../lib/plan/names';
import { nodeSlice } from '../lib/plan/slices';
import type { Host, Plan } from '../lib/plan/types';
import { keyBy, mapValues } from '../lib/records';
import { Deregistration } from './deregistration';
import { literal } from './hcl';
import type { LabManifest } from './lab-manifest';
import { Step } from './step';
import { TentacleCertificates } from './tentacle-certificates';

export interface EnrolmentProps {
  readonly plan: Plan;
  readonly manifest: LabManifest;
  /** What a node needs in order to reach the servers, and the runner to reach the node. */
  readonly dependsOn: readonly ITerraformDependable[];
}

/** Enrols each node in Puppet and Octopus, once the hooks that will take it out again are in state. */
export class Enrolment extends Construct {
  readonly step: Step;

  constructor(scope: Construct, id: string, { plan, manifest, dependsOn }: EnrolmentProps) {
    super(scope, id);
    const certificates = new TentacleCertificates(this, 'certificates', { plan });
    const hooks = new Deregistration(this, 'hooks', { plan, manifest, certificates, dependsOn });
    const nodes = keyBy(
      Object.values(plan.hosts).filter((host) => host.puppet ?? host.octopus),
      (host) => host.id,
    );

    const inputOf = (host: Host): object => ({
      ...manifest.stepInput(nodeSlice(plan, host), [keyIds.operator]),
      node: host.id,
      tenant: host.tenant,
      certificate: host.octopus && {
        pfxBase64: certificates.pfx(host.id),
        thumbprint: certificates.thumbprint(host.id),
      },
    });
    // Not the whole input: a PFX's bytes always differ, and a new tag is no reason to run Puppet.
    const watchedOf = (host: Host): object => ({
      hooks: hooks.hookIdsOf(host),
      puppet: literal(host.puppet && [host.puppet, plan.puppet?.agent, plan.puppet?.access.server.port]),
      octopus: literal(
        host.octopus && [
          host.octopus,
          plan.octopus?.tentacle,
          plan.octopus?.polling.host,
          plan.octopus?.polling.port,
          plan.octopus?.installedBy,
        ],
      ),
      proxy: host.octopus?.mode === 'listening' ? manifest.publicAddress(PROXY) : undefined,
    });

    this.step = new Step(this, 'enrol', {
      step: 'enrol',
      inputs: mapValues(nodes, inputOf),
      watched: mapValues(nodes, watchedOf),
      dependsOn,
    });
  }
}
