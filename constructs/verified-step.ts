import type { Construct } from 'constructs';
import type { VERIFIED_STEPS } from '../lib/model/stored/state-names';
import { expr, local } from './hcl';
import { StateCheck } from './state-check';
import { Step, type StepProps } from './step';

/** A step that `verify` follows. It also runs again after a deploy that may have been killed in the middle of it. */
export class VerifiedStep extends Step {
  constructor(scope: Construct, id: (typeof VERIFIED_STEPS)[number], props: StepProps) {
    super(scope, id, props);
    const check = StateCheck.of(scope);
    if (!check) return;
    const reruns = local(this, `${id}_reruns`, expr(`jsondecode(${check.result('reruns')})`));
    this.resource.addOverride(
      'triggers_replace.rerun',
      expr(`lookup(${reruns}, "${id}/${expr('each.key')}", "")`),
    );
  }
}
