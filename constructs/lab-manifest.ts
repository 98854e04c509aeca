import { DataResource } from 'cdktf';
import { Construct } from 'constructs';
import { STATE_NAMES } from '../lib/manifest/state';
import { type Instance, type Manifest, MANIFEST_VERSION, type Secrets } from '../lib/manifest/types';
import type { Plan } from '../lib/plan/types';
import { addressOf, expr, type Hcl, idList, literal, local, named, objectOf } from './hcl';
import type { LabHosts } from './lab-hosts';
import { keyIdsOf, type LabSecrets, passwordHoldersOf } from './lab-secrets';
import type { PrivateVpc } from './private-vpc';
import type { SecurityGroups } from './security-groups';

export interface LabManifestProps {
  readonly plan: Plan;
  readonly network: PrivateVpc;
  readonly firewall: SecurityGroups;
  readonly hosts: LabHosts;
  readonly secrets: LabSecrets;
}

/** The shape of `T`, with values that Terraform works out. */
type Computed<T> = Record<keyof T, unknown>;

/** Keeps the Manifest in state, and gives deploy steps their part of it. */
export class LabManifest extends Construct {
  readonly resource: DataResource;

  constructor(
    scope: Construct,
    id: string,
    private readonly props: LabManifestProps,
  ) {
    super(scope, id);
    const value = local(this, 'whole_manifest', this.manifestOf(props.plan));
    this.resource = named(
      new DataResource(this, STATE_NAMES.manifest, { input: { json: expr(`jsonencode(${value})`) } }),
    );
  }

  /** A `Lab` that holds what `slice` names, and only the given private keys. */
  stepInput(slice: Plan, privateKeys: readonly string[]): object {
    const { secrets } = this.props;
    const stepSecrets: Computed<Secrets> = {
      privateKeys: mapOver(privateKeys, (id) => secrets.privateKey(id)),
      proxyPasswords: mapOver(passwordHoldersOf(slice), (id) => secrets.proxyPassword(id)),
    };
    return { manifest: this.manifestOf(slice), secrets: stepSecrets };
  }

  private manifestOf(plan: Plan): Computed<Manifest> {
    const { network, firewall, hosts, secrets } = this.props;
    return {
      version: MANIFEST_VERSION,
      plan: literal(plan),
      vpcId: network.vpc.id,
      s3PrefixListId: network.s3Endpoint.prefixListId,
      groupIds: mapOver(Object.keys(plan.groups), (id) => `${addressOf(firewall.groups)}[${id}].id`),
      instances: mapOver(Object.keys(plan.hosts), (id) =>
        instanceFacts(`${addressOf(hosts.instances)}[${id}]`),
      ),
      publicKeys: mapOver(keyIdsOf(plan), (id) => secrets.publicKey(id)),
    };
  }
}

function mapOver(ids: readonly string[], valueOf: (id: Hcl) => Hcl): string {
  return expr(`{ for id in ${idList(ids)} : id => ${valueOf('id')} }`);
}

function instanceFacts(instance: Hcl): Hcl {
  const facts: Computed<Instance> = {
    id: expr(`${instance}.id`),
    imageId: expr(`${instance}.ami`),
    address: expr(`${instance}.private_ip`),
    publicAddress: expr(`${instance}.public_ip`),
  };
  return objectOf(facts);
}
