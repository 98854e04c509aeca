import { relative, resolve } from 'node:path';
import { Annotations, LocalBackend, S3Backend, TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';
import { expr, literal } from '../constructs/hcl';
import { STATE_CONTEXT } from '../constructs/hook-command';
import { refuseSkippedHooks, type StackJson } from '../constructs/hook-order';
import { pathFromStack, physicalPath, stackFolder } from '../constructs/stack-paths';
import { HoplabError, InputError } from '../lib/base/errors';
import { makePrivateFolder, privatePath } from '../lib/base/private-files';
import { pinProviders } from '../lib/clients/terraform/lock-file';
import { readIfWhole, readLocalState } from '../lib/lab/state/local';
import { holdsResources } from '../lib/lab/state/parse';
import { stackName, type StackPart } from '../lib/model/plan/names';
import type { Plan } from '../lib/model/plan/types';
import { SESSION_NAME } from '../lib/model/stored/aws-access';
import { localState, placeOfPlan, stateKey, statePath } from '../lib/model/stored/state-place';

const OWN_PROVIDERS = ['aws', 'external', 'kubernetes', 'random', 'tls'];

/** A stack whose state is where the tools look for it. */
export class BaseStack extends TerraformStack {
  constructor(scope: Construct, plan: Plan, part: StackPart) {
    const id = stackName(plan.lab, part);
    super(scope, id);
    const place = placeOfPlan(plan);
    this.node.setContext(STATE_CONTEXT, place);
    this.addOverride('terraform.required_version', '>= 1.10');
    this.pinProvidersAfterSynthesis();
    if (place === 'local') {
      // Terraform would make it readable by everyone.
      makePrivateFolder(privatePath('state'));
      this.checkLocalState();
      new LocalBackend(this, { path: pathFromStack(this, statePath(id)) });
      return;
    }
    new S3Backend(this, {
      bucket: place.bucket,
      key: stateKey(place, id),
      region: place.region,
      encrypt: true,
      kmsKeyId: place.kmsKey,
      assumeRole: place.role ? { roleArn: place.role, sessionName: SESSION_NAME } : undefined,
      allowedAccountIds: plan.account ? [plan.account] : undefined,
    });
    this.addOverride('terraform.backend.s3.use_lockfile', true);
  }

  override toTerraform(): StackJson {
    const json = super.toTerraform() as StackJson;
    refuseSkippedHooks(this, json);
    return json;
  }

  /** CDKTF's HCL writer drops the `removed` block, and garbles overrides and provisioners. */
  override toHclTerraform(): never {
    throw new InputError(
      `${this.node.id}: CDKTF cannot write a lab's stack as valid HCL. Run this again without --hcl.`,
    );
  }

  private pinProvidersAfterSynthesis(): void {
    const { synthesizer } = this;
    this.synthesizer = {
      synthesize: (session) => {
        synthesizer.synthesize(session);
        const versions = this.allProviders().flatMap(
          ({ terraformResourceType: name, terraformGeneratorMetadata }) => {
            const version = terraformGeneratorMetadata?.providerVersion;
            return version && OWN_PROVIDERS.includes(name) ? [[name, version] as const] : [];
          },
        );
        pinProviders(stackFolder(this), Object.fromEntries(versions));
      },
    };
  }

  /**
   * A destroy of an empty state reads no data source, so `StateCheck` would not see it. To throw would stop
   * the stacks of every lab, so this one gets a local that fails with the message. A variable's validation or a
   * precondition would be skipped like the data source.
   */
  private checkLocalState(): void {
    try {
      if (!holdsResources(readLocalState(localState(this.node.id)))) this.refuseMisplacedState();
    } catch (error) {
      if (!(error instanceof HoplabError)) throw error;
      // If Terraform cannot parse the state either, it stops sooner and gives no advice.
      Annotations.of(this).addWarning(error.message);
      this.addOverride('locals.state_fault', literal(error.message));
      this.addOverride('locals.state_refusal', expr('tobool(local.state_fault)'));
    }
  }

  /** With the output folder behind a symbolic link, 0.1.0 made Terraform write the state beside the link's target. */
  private refuseMisplacedState(): void {
    const [folder, wanted] = [stackFolder(this), statePath(this.node.id)];
    const misplaced = resolve(physicalPath(folder), relative(folder, wanted));
    if (misplaced === wanted || !holdsResources(readIfWhole(misplaced) ?? {})) return;
    throw new HoplabError(
      `The state of ${this.node.id} is in ${misplaced}, because the output folder is behind a symbolic link.\n` +
        `Move it to ${wanted}, delete ${folder}, and run this again.`,
    );
  }
}
