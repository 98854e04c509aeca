import { Construct } from 'constructs';
import { KEEP_VARIABLE, PROTECTED_VARIABLE } from '../lib/model/steps/switches';
import type { PreflightInput } from '../lib/model/stored/hook-inputs';
import { DestroyHook } from './destroy-hook';
import type { WithPlan } from './props';
import { addDependencies, onLaterResources, resourcesOf } from './stack-resources';

export interface PreflightProps extends WithPlan {
  /** Which of the lab's two stacks this is in. */
  readonly part: PreflightInput['part'];
}

/**
 * The hook does not wait for these steps, or a deploy that failed in one would leave a lab with records to
 * clean up and no hook. A destroy that drops them early loses nothing.
 */
const LAST_STEPS = ['enrol', 'verify', 'sync_awx'];

/** Add it after the rest. A destroy begins with it, and removes nothing if the lab is protected or a credential fails. */
export class Preflight extends Construct {
  constructor(scope: Construct, id: string, { plan, part }: PreflightProps) {
    super(scope, id);
    const input: PreflightInput = { lab: plan.lab, part, protected: plan.protected };
    const dependsOn = resourcesOf(this).filter(({ node }) => !LAST_STEPS.includes(node.id));
    const switches = {
      ...(plan.protected && { [PROTECTED_VARIABLE]: '1' }),
      ...(plan.awx?.keep && { [KEEP_VARIABLE]: '1' }),
    };
    const hook = new DestroyHook(this, 'preflight', {
      step: 'preflight',
      json: JSON.stringify(input),
      switches,
      dependsOn,
    });
    onLaterResources(this, (later) => addDependencies(hook, later));
  }
}
