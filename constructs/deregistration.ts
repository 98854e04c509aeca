import type { ITerraformDependable } from 'cdktf';
import { Construct } from 'constructs';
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

/** What one server holds of a node. */
interface NodeRecord {
  readonly service: 'puppet' | 'octopus';
  readonly access: object;
  /** Tells this host's record from a namesake's. */
  readonly proof: object;
  /** Further settings whose change makes it another record, so that the old one must go. */
  readonly identity: object;
}

/** The destroy hooks that take nodes out of Puppet and Octopus: one for each node and service. */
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
    const { plan, manifest } = this.props;
    const [name, instance] = [host.fqdn, manifest.instanceId(host.id)];
    return this.recordsOf(host).map(({ service, access, proof, identity }) => [
      `${service}/${host.id}`,
      {
        registration: { service, lab: plan.lab, name, access: literal(access), ...proof },
        identity: { name, instance, ...proof, ...identity },
      },
    ]);
  }

  private recordsOf(host: Host): NodeRecord[] {
    const { plan, manifest, certificates } = this.props;
    const records: NodeRecord[] = [];
    if (plan.puppet && host.puppet) {
      const { access } = plan.puppet;
      const instance = manifest.instanceId(host.id);
      records.push({
        service: 'puppet',
        access,
        // The instance id is proof enough. The lab's mark is not used, since a certificate from 0.1.0 has it without the id.
        proof: { mark: instance, instance },
        identity: {
          // The role is written into the certificate, so a new one takes a new certificate.
          ...literal({ server: access.server.host, role: host.puppet.role ?? '' }),
          // As 0.1.0 stored it. Any other value would fire the hook.
          mark: labMark({ lab: plan.lab, region: plan.region }, manifest.accountId),
        },
      });
    }
    if (plan.octopus && host.octopus) {
      const { access } = plan.octopus;
      records.push({
        service: 'octopus',
        access,
        proof: { thumbprint: certificates.thumbprint(host.id) },
        identity: literal({ url: access.url, space: access.space }),
      });
    }
    return records;
  }
}
