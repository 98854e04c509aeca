import { TerraformStack } from 'cdktf';
import { Construct, type Node } from 'constructs';
import { InputError } from '../lib/base/errors';
import { get, when } from '../lib/base/records';
import { OBJECT_NAMES } from '../lib/hosts/job-pod/pod-spec';
import { buildPlan } from '../lib/model/plan';
import { readFromFiles } from '../lib/model/plan/checked';
import { namespaceName, nodesGroupId, PROXY, stackName } from '../lib/model/plan/names';
import type { Plan } from '../lib/model/plan/types';
import type { Environment } from '../lib/model/settings/types';
import { refuseUnknown } from './hcl';
import { refuseSkippedHooks, type StackJson } from './hook-order';
import { InheritingProvider } from './inheriting-provider';
import { LabCluster } from './lab-cluster';
import { LabInfrastructure } from './lab-infrastructure';
import type { ContainerGroup, LabHost, LabTenant, SquidProxy } from './lab-parts';
import { reserveProvider } from './providers';
import { leaveNote } from './stack-note';

export interface LabProps {
  /** The lab's checked settings, from `defineLab` or `loadEnvironment`. */
  readonly settings: Environment;
  /**
   * A second stack of yours, for the tenants' namespaces and container groups. They are planned from the deployed
   * lab, so they cannot be in its stack.
   * @default none, which is an error if the settings have a `cluster` section
   */
  readonly clusterStack?: TerraformStack;
}

/**
 * A whole lab in a stack of your own, with your AWS provider and your backend. A stack holds one lab.
 * @example
 * const lab = new Lab(stack, 'lab', { settings });
 * new TerraformOutput(stack, 'web', { value: lab.node('shop/web1').privateIp });
 */
export class Lab extends Construct {
  /** `lab.node('shop/web1')` gives a host by its id. It is also the `node` that every construct has. */
  declare readonly node: Node & ((id: string) => LabHost);
  readonly vpcId: string;
  private readonly plan: Plan;
  private readonly aws: LabInfrastructure;
  private readonly cluster?: LabCluster;

  constructor(scope: Construct, id: string, { settings, clusterStack }: LabProps) {
    super(scope, id);
    // The function inherits from the tree's node, so that CDKTF can go on using it as one.
    Object.assign(this, {
      node: Object.setPrototypeOf((host: string) => this.host(host), this.node) as Node,
    });
    const stack = TerraformStack.of(this);
    refuseMisuse(stack, { settings, clusterStack });
    const plan = (this.plan = buildPlan(settings));

    this.aws = new LabInfrastructure(this, 'aws', { plan });
    this.vpcId = this.aws.network.vpc.id;
    reserveProvider(this.aws, new InheritingProvider(this, 'provider', plan, this.aws.stateCheck));
    leaveNote(stack, {
      lab: plan.lab,
      part: 'lab',
      isUsersStack: true,
      environment: readFromFiles.has(settings) ? undefined : settings,
    });
    watchHooks(stack);
    this.node.addValidation({ validate: () => namesakes(stack, plan.lab) });
    if (!clusterStack) return;

    clusterStack.addDependency(stack);
    this.cluster = new LabCluster(clusterStack, id, { plan });
    reserveProvider(this.cluster, this.cluster.provider);
    leaveNote(clusterStack, { lab: plan.lab, part: 'cluster', isUsersStack: true });
    watchHooks(clusterStack);
  }

  /** Reading it throws if the lab's `egress` has no proxy. */
  get proxy(): SquidProxy {
    const { proxy, lab, egress } = this.plan;
    if (!proxy) throw new InputError(`The lab "${lab}" has no proxy, because its egress is ${egress}.`);
    return { ...this.host(PROXY), url: `http://${proxy.address}:${proxy.port}` };
  }

  tenant(name: string): LabTenant {
    refuseUnknown(name, Object.keys(this.plan.tenants), 'tenant');
    const { cidr, hops, nodes } = get(this.plan.tenants, name);
    const known = {
      name,
      cidr,
      chain: { hops: hops.map((id) => this.host(id)) },
      nodes: nodes.map((id) => this.host(id)),
    };
    // These throw for a tenant that lacks them, so a copy of the tenant leaves them out.
    return Object.defineProperties(known, {
      nodeSubnetId: { get: () => this.aws.network.subnetId(nodesGroupId(name)) },
      containerGroup: { get: () => this.containerGroup(name) },
    }) as typeof known & LabTenant;
  }

  private host(id: string): LabHost {
    if (Object.hasOwn(this.plan.existing, id))
      throw new InputError(`${id} is an existing host, so the lab has no instance for it.`);
    refuseUnknown(id, Object.keys(this.plan.hosts), 'host');
    const { fqdn, subnet, group } = get(this.plan.hosts, id);
    const { manifest, network, firewall } = this.aws;
    return {
      id,
      fqdn,
      instanceId: manifest.instanceId(id),
      privateIp: manifest.privateAddress(id),
      publicIp: manifest.publicAddress(id),
      subnetId: network.subnetId(subnet),
      securityGroupId: firewall.groupId(group),
    };
  }

  private containerGroup(tenant: string): ContainerGroup {
    const { lab, cluster } = this.plan;
    if (!cluster || !this.cluster)
      throw new InputError(
        `The lab "${lab}" has no container groups. Add a cluster section to its settings.`,
      );
    return {
      name: namespaceName(lab, tenant),
      namespace: this.cluster.namespaces.nameOf(tenant),
      serviceAccount: OBJECT_NAMES.account,
    };
  }
}

function refuseMisuse(stack: TerraformStack, { settings, clusterStack }: LabProps): void {
  // A program in JavaScript may pass anything.
  const { name, state, cluster } = { ...settings };
  if (name === undefined)
    throw new InputError('A Lab takes the settings that defineLab(name, settings) returns.');
  if (state)
    throw new InputError(
      `The stack's own backend keeps the state of the lab "${name}". Take "state" out of its settings.`,
    );
  if (clusterStack === stack || (cluster && !clusterStack))
    throw new InputError(
      `The container groups of the lab "${name}" need a stack of their own. Pass a second stack as clusterStack.`,
    );
}

function watchHooks(stack: TerraformStack): void {
  stack.node.addValidation({
    validate: () => {
      refuseSkippedHooks(stack, stack.toTerraform() as StackJson);
      return [];
    },
  });
}

/** The hooks of the other lab would take this stack's state for theirs. */
function namesakes(stack: TerraformStack, lab: string): string[] {
  const other = stack.node.root.node.tryFindChild(stackName(lab, 'lab'));
  return when(
    other && other !== stack,
    `The stack ${stackName(lab, 'lab')} holds a lab named ${lab} too. Rename one of the labs.`,
  );
}
