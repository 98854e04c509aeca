import { createHash } from 'node:crypto';
import type { ITerraformDependable } from 'cdktf';
import { Construct } from 'constructs';
import { keyBy, mapValues } from 'es-toolkit';
import { clientOf } from '../lib/model/plan/clients';
import { PROXY } from '../lib/model/plan/names';
import { labNodeOf } from '../lib/model/plan/services';
import { nodeSlice } from '../lib/model/plan/slices';
import type { Host, Plan } from '../lib/model/plan/types';
import { ENROL_REVISION } from '../lib/model/stored/revision';
import { Deregistration } from './deregistration';
import { expr, type Hcl, literal, localOnDemand } from './hcl';
import type { WithManifest } from './lab-manifest';
import type { WithSecrets } from './lab-secrets';
import type { WithPlan } from './props';
import { ServerChecks } from './server-checks';
import { Step } from './step';
import { TentacleCertificates } from './tentacle-certificates';

export interface EnrolmentProps extends WithPlan, WithManifest, WithSecrets {
  /** What a node needs in order to reach the servers, and the runner to reach the node. */
  readonly dependsOn: readonly ITerraformDependable[];
}

interface SharedSettings {
  /** The digest of the lab's facts, if it has any. */
  readonly facts: readonly string[];
  readonly environments: () => Hcl;
  readonly roles: () => Hcl;
}

/** Enrols each node in Puppet and Octopus, once the hooks that will take it out again are in state. */
export class Enrolment extends Construct {
  readonly step: Step;

  constructor(scope: Construct, id: string, { plan, manifest, secrets, dependsOn }: EnrolmentProps) {
    super(scope, id);
    const certificates = new TentacleCertificates(this, 'certificates', { plan, secrets });
    const checks = new ServerChecks(this, 'checks', { plan, manifest, dependsOn });
    const hooks = new Deregistration(this, 'hooks', {
      plan,
      manifest,
      certificates,
      dependsOn: [...dependsOn, checks.step.resource],
    });
    const nodes = keyBy(
      Object.values(plan.hosts).filter((host) => host.puppet ?? host.octopus),
      (host) => host.id,
    );
    const factsJson = plan.puppet?.factsJson;
    const shared: SharedSettings = {
      facts: factsJson === undefined ? [] : [createHash('sha256').update(factsJson).digest('hex')],
      environments: localOnDemand(this, 'octopus_environments', literal(plan.octopus?.environments)),
      roles: localOnDemand(this, 'octopus_roles', literal(plan.octopus?.roles)),
    };

    this.step = new Step(this, 'enrol', {
      step: 'enrol',
      inputs: mapValues(nodes, (host) => ({
        ...manifest.stepInput(nodeSlice(plan, host), { clients: [clientOf(host)] }),
        node: host.id,
        tenant: host.tenant,
        certificate: host.octopus && certificates.sealed(host.id),
      })),
      // Not the whole input: a PFX's bytes always differ, and a new tag is no reason to run Puppet.
      watched: mapValues(nodes, (host) => ({
        hooks: hooks.hookIdsOf(host),
        settings: settingsOf(plan, host, shared),
        // A server that is rebuilt inside the lab knows no node.
        servers: serverNodesOf(plan, host).map((node) => manifest.instanceId(node)),
        proxy: host.octopus?.mode === 'listening' && plan.proxy ? manifest.publicAddress(PROXY) : undefined,
      })),
      dependsOn,
      triggers: { revision: ENROL_REVISION },
    });
  }
}

/** The settings that end up on a node or in its records. What nodes share is named, and not copied for each. */
function settingsOf({ puppet, octopus, proxy }: Plan, host: Host, shared: SharedSettings): object {
  const portFor = (service: 'puppet' | 'octopus'): number[] => [proxy?.servicePorts?.[service] ?? []].flat();
  return {
    puppet: puppet &&
      host.puppet && [
        ...literal([host.puppet, puppet.agent, puppet.access.server.port]),
        ...shared.facts,
        ...portFor('puppet'),
      ],
    octopus: octopus &&
      host.octopus && [
        {
          mode: host.octopus.mode,
          environments: literal(host.octopus.environments) ?? expr(shared.environments()),
          roles: literal(host.octopus.roles) ?? expr(shared.roles()),
        },
        ...literal([octopus.tentacle, octopus.polling.host, octopus.polling.port, octopus.installedBy]),
        ...portFor('octopus'),
      ],
  };
}

function serverNodesOf({ puppet, octopus }: Plan, host: Host): string[] {
  const servers = [host.puppet && puppet?.access.server, host.octopus && octopus?.access.server];
  return servers.flatMap((server) => (server && labNodeOf(server)) ?? []);
}
