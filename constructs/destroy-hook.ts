import type { Construct } from 'constructs';
import type { StepName } from '../lib/model/steps/names';
import { REGISTRATION_VARIABLE } from '../lib/model/steps/variables';
import { expr, named } from './hcl';
import { hookProvisioner } from './hook-command';
import { TerraformData, type TerraformDataProps } from './terraform-data';

export interface DestroyHookProps extends Omit<TerraformDataProps, 'input'> {
  /** What `hoplab hook` runs. */
  readonly step: StepName;
  /** What the step gets from `readRegistration`. It is kept in state and printed in plans, so it holds no secret. */
  readonly json: string;
  /** Variables for the step. Unlike `json`, they count even before they have been deployed. @default none */
  readonly switches?: Readonly<Record<string, string>>;
}

/**
 * Runs `hoplab hook <step>` when it is destroyed or replaced, or its key is dropped. It does nothing when
 * created, so it is never tainted. Its block must never leave the stack: Terraform would skip it in either case.
 */
export class DestroyHook extends TerraformData {
  constructor(scope: Construct, id: string, { step, json, switches, ...rest }: DestroyHookProps) {
    super(scope, id, { ...rest, input: { json } });
    const environment = { ...switches, [REGISTRATION_VARIABLE]: expr('self.input.json') };
    named(this).addOverride('provisioner', [hookProvisioner(scope, step, { when: 'destroy', environment })]);
  }
}
