import { NamespaceV1 } from '@cdktf/provider-kubernetes/lib/namespace-v1';
import type { TerraformIterator } from 'cdktf';
import { Construct } from 'constructs';
import { LAB_LABEL } from '../lib/hosts/job-pod/pod-spec';
import { MARK_ANNOTATION, stackName } from '../lib/model/plan/names';
import { STATE_NAMES } from '../lib/model/stored/state-names';
import { addBlock, addressOf, expr, forEach, type Hcl, local, token } from './hcl';
import type { WithLabFacts } from './lab-facts';
import type { WithPlan } from './props';
import { TerraformData } from './terraform-data';

export interface WithNamespaces {
  /** The tenants' namespaces. */
  readonly namespaces: TenantNamespaces;
}

export interface TenantNamespacesProps extends WithPlan, WithLabFacts {
  /** The kubeconfig files that were found. */
  readonly kubeconfigs: Hcl;
}

/** A namespace for each tenant, held to the restricted pod security standard. */
export class TenantNamespaces extends Construct {
  /** One block, keyed by tenant. */
  readonly namespaces: NamespaceV1;
  private readonly names: Hcl;

  constructor(scope: Construct, id: string, { plan, kubeconfigs, lab }: TenantNamespacesProps) {
    super(scope, id);
    const names = Object.values(plan.tenants).flatMap(({ name, namespace }) =>
      namespace ? [[name, namespace]] : [],
    );
    this.names = local(this, 'namespace_names', Object.fromEntries(names));
    // Terraform may finish a namespace's deletion after Ctrl-C. This stays, and so tells the lab stack to stay too.
    const anchor = addBlock(TerraformData, this, 'anchor', {});
    this.namespaces = addBlock(NamespaceV1, this, STATE_NAMES.namespaces, {
      forEach: forEach(this.names),
      dependsOn: [anchor],
      metadata: {
        name: expr('each.value'),
        annotations: { [MARK_ANNOTATION]: expr(`${lab.facts}.mark`) },
        labels: {
          'app.kubernetes.io/managed-by': 'hoplab',
          [LAB_LABEL]: plan.lab,
          'hoplab/tenant': expr('each.key'),
          'pod-security.kubernetes.io/enforce': 'restricted',
        },
      },
      lifecycle: {
        precondition: [
          {
            // Without one, the provider would try localhost and report only a refused connection.
            condition: expr(`length(${kubeconfigs}) > 0`),
            errorMessage: `No kubeconfig was found. Set KUBECONFIG, or deploy ${stackName(plan.lab, 'lab')} alone for now.`,
          },
          { condition: expr(`${lab.facts}.problem == ""`), errorMessage: expr(`${lab.facts}.problem`) },
        ],
      },
    });
  }

  /** A token, so that what names it waits for the namespace. */
  nameOf(tenant: string): string {
    return token(this, `${addressOf(this.namespaces)}["${tenant}"].metadata[0].name`);
  }

  /** The settings that make a block one object of this name in each namespace. */
  inEach(name: string): { forEach: TerraformIterator; metadata: { name: string; namespace: string } } {
    const namespace = expr(`${addressOf(this.namespaces)}[each.key].metadata[0].name`);
    return { forEach: forEach(this.names), metadata: { name, namespace } };
  }
}
