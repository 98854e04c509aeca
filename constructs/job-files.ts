import { ConfigMapV1 } from '@cdktf/provider-kubernetes/lib/config-map-v1';
import { SecretV1 } from '@cdktf/provider-kubernetes/lib/secret-v1';
import type { TerraformResource } from 'cdktf';
import { Construct } from 'constructs';
import { podScripts } from '../lib/hosts/job-pod/files';
import { OBJECT_NAMES } from '../lib/hosts/job-pod/pod-spec';
import { addBlock, expr, forEach, literal, local, mapExpr } from './hcl';
import type { WithLabFacts } from './lab-facts';
import type { WithPlan } from './props';
import type { WithNamespaces } from './tenant-namespaces';
import { UnlockedKeys } from './unlocked-keys';

export type JobFilesProps = WithPlan & WithNamespaces & WithLabFacts;

/** What job pods mount, so that no image has to hold anything of a tenant's. */
export class JobFiles extends Construct {
  readonly resources: readonly TerraformResource[];

  constructor(scope: Construct, id: string, { plan, namespaces, lab }: JobFilesProps) {
    super(scope, id);
    // Marked only to keep hundreds of lines for each tenant out of a plan.
    const scripts = `{ for name, text in ${local(this, 'pod_scripts', literal(podScripts()))} : name => sensitive(text) }`;
    const stored = [
      addBlock(ConfigMapV1, this, 'job_files', {
        ...namespaces.inEach(OBJECT_NAMES.files),
        data: mapExpr(`merge(${scripts}, ${lab.facts}.tenants[each.key].files)`),
      }),
      addBlock(SecretV1, this, 'chains', {
        ...namespaces.inEach(OBJECT_NAMES.chain),
        data: mapExpr(`${lab.secrets}.chains[each.key]`),
      }),
      addBlock(SecretV1, this, 'node_keys', {
        ...namespaces.inEach(OBJECT_NAMES.nodeKeys),
        data: mapExpr(`${lab.secrets}.nodeKeys[each.key]`),
      }),
      addBlock(SecretV1, this, 'pull_secrets', {
        ...namespaces.inEach(OBJECT_NAMES.pullSecret),
        ...(!plan.cluster?.pullSecrets.length && { forEach: forEach('{}') }),
        type: 'kubernetes.io/dockerconfigjson',
        data: { '.dockerconfigjson': expr(`${lab.secrets}.pullSecret`) },
      }),
    ];
    const unlocked = new UnlockedKeys(this, 'unlocked', { plan, namespaces, lab, dependsOn: stored });
    this.resources = [...stored, ...unlocked.resources];
  }
}
