import type { ITerraformDependable } from 'cdktf';
import { Construct } from 'constructs';
import { enrolmentsOf } from '../lib/model/enrolment';
import { labMark } from '../lib/model/plan/names';
import type { Host } from '../lib/model/plan/types';
import { STATE_NAMES } from '../lib/model/stored/state-names';
import { DestroyHook } from './destroy-hook';
import { addressOf, expr, forEach, type Hcl, literal, local, localOnDemand } from './hcl';
import type { WithManifest } from './lab-manifest';
import type { WithPlan } from './props';
import type { TentacleCertificates } from './tentacle-certificates';

export interface DeregistrationProps extends WithPlan, WithManifest {
  /** The Tentacles' certificates, by which Octopus knows each node. */
  readonly certificates: TentacleCertificates;
  /** All that a hook uses. When one fails, Terraform still removes whatever it does not depend on. */
  readonly dependsOn: readonly ITerraformDependable[];
}

/** The destroy hooks that take nodes out of their servers: one for each node and server. */
export class Deregistration extends Construct {
  private readonly hookIds: () => Hcl;

  constructor(
    scope: Construct,
    id: string,
    private readonly props: DeregistrationProps,
  ) {
    super(scope, id);
    const specs = Object.fromEntries(Object.values(props.plan.hosts).flatMap((host) => this.hooksOf(host)));
    const hooks = new DestroyHook(this, STATE_NAMES.nodeHooks, {
      step: 'deregister',
      forEach: forEach(local(this, 'registrations', specs)),
      dependsOn: [...props.dependsOn],
      // A new way to the same server updates this in place. A new identity fires the hook.
      json: expr('jsonencode(each.value.registration)'),
      triggersReplace: { identity: expr('jsonencode(each.value.identity)') },
    });
    this.hookIds = localOnDemand(
      this,
      'hook_ids',
      expr(`{ for key, hook in ${addressOf(hooks)} : key => hook.id }`),
    );
  }

  /** Values that change whenever one of a node's hooks has fired. */
  hookIdsOf(host: Host): string[] {
    return this.hooksOf(host).map(([key]) => expr(`${this.hookIds()}["${key}"]`));
  }

  /** The block's entries for one node, by key. */
  private hooksOf(host: Host): [string, object][] {
    const { plan, manifest, certificates } = this.props;
    const [name, instance] = [host.fqdn, manifest.instanceId(host.id)];
    const built = {
      instance,
      mark: labMark({ lab: plan.lab, region: plan.region }, manifest.accountId),
      thumbprint: () => certificates.thumbprint(host.id),
    };
    return enrolmentsOf(plan, host).map(({ name: service, model, part, node }) => {
      const access = literal(part.access);
      const { proof, identity } = model.record(access, literal(node), built);
      return [
        `${service}/${host.id}`,
        {
          registration: { service, lab: plan.lab, name, access, ...proof },
          identity: { name, instance, ...proof, ...identity },
        },
      ];
    });
  }
}
