import type { ITerraformDependable } from 'cdktf';
import { Construct } from 'constructs';
import { keyIds, PROXY } from '../lib/plan/names';
import { labNodeOf } from '../lib/plan/services';
import { nodeSlice, serversSlice } from '../lib/plan/slices';
import type { Host, Plan } from '../lib/plan/types';
import { keyBy, mapValues } from '../lib/records';
import { Deregistration } from './deregistration';
import { literal } from './hcl';
import type { LabManifest } from './lab-manifest';
import type { LabSecrets } from './lab-secrets';
import { Step } from './step';
import { TentacleCertificates } from './tentacle-certificates';

export interface EnrolmentProps {
  readonly plan: Plan;
  readonly manifest: LabManifest;
  readonly secrets: LabSecrets;
  /** What a node needs in order to reach the servers, and the runner to reach the node. */
  readonly dependsOn: readonly ITerraformDependable[];
}

/** Enrols each node in Puppet and Octopus, once the hooks that will take it out again are in state. */
export class Enrolment extends Construct {
  readonly step: Step;

  constructor(scope: Construct, id: string, { plan, manifest, secrets, dependsOn }: EnrolmentProps) {
    super(scope, id);
    const certificates = new TentacleCertificates(this, 'certificates', { plan, secrets });
    const nodes = keyBy(
      Object.values(plan.hosts).filter((host) => host.puppet ?? host.octopus),
      (host) => host.id,
    );
    // Each is checked alone, and only while a node needs it.
    const servers = (['puppet', 'octopus'] as const).filter((service) =>
      Object.values(nodes).some((host) => host[service]),
    );
    const forServers = (valueOf: (service: 'puppet' | 'octopus') => object): Record<string, object> =>
      Object.fromEntries(servers.map((service) => [service, valueOf(service)]));
    const check = new Step(this, 'check_servers', {
      step: 'check-servers',
      inputs: forServers((service) =>
        manifest.stepInput(
          serversSlice({ ...plan, puppet: undefined, octopus: undefined, [service]: plan[service] }),
          [keyIds.operator],
        ),
      ),
      watched: forServers((service) => literal({ ...plan[service]?.access })),
      dependsOn,
    });
    const hooks = new Deregistration(this, 'hooks', {
      plan,
      manifest,
      certificates,
      dependsOn: [...dependsOn, check.resource],
    });

    const inputOf = (host: Host): object => ({
      ...manifest.stepInput(nodeSlice(plan, host), [keyIds.operator]),
      node: host.id,
      tenant: host.tenant,
      certificate: host.octopus && certificates.sealed(host.id),
    });
    // Not the whole input: a PFX's bytes always differ, and a new tag is no reason to run Puppet.
    const watchedOf = (host: Host): object => ({
      hooks: hooks.hookIdsOf(host),
      // A server that is rebuilt inside the lab knows no node.
      servers: servers
        .flatMap((service) => {
          const server = host[service] && plan[service]?.access.server;
          return (server && labNodeOf(server)) ?? [];
        })
        .map((node) => manifest.instanceId(node)),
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
