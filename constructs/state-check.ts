import { DataExternal } from '@cdktf/provider-external/lib/data-external';
import type { Precondition } from 'cdktf';
import { mapValues } from 'es-toolkit';
import { Construct } from 'constructs';
import { demandsOf } from '../lib/model/plan/demands';
import { sourcesOf, stepsByTenant } from '../lib/model/plan/user-code';
import type { CheckResult, StateQuery } from '../lib/model/stored/queries';
import { STATE_NAMES } from '../lib/model/stored/state-names';
import { addBlock, dataAddressOf, expr, type Hcl, literal } from './hcl';
import { hookCommand } from './hook-command';
import type { WithPlan } from './props';

export interface StateCheckProps extends WithPlan {
  /** Which of the lab's two stacks this is in. */
  readonly part: StateQuery['part'];
}

const ID = 'state_check';

/**
 * Fails the plan of a deploy or a destroy if the state is damaged, or if the lab is in another account or region.
 * It depends on nothing, so Terraform reads it before anything changes.
 */
export class StateCheck extends Construct {
  /** The tenants that the stack is to have. */
  readonly tenants: readonly string[];
  private readonly address: Hcl;

  constructor(scope: Construct, { plan, part }: StateCheckProps) {
    super(scope, ID);
    const { lab, region, account, role } = plan;
    this.tenants = part === 'lab' || plan.cluster ? Object.keys(plan.tenants) : [];
    const demands = part === 'lab' ? demandsOf(plan) : undefined;
    const provision =
      part === 'lab'
        ? mapValues(stepsByTenant(plan), (steps) => steps.map((step) => sourcesOf(plan, step)))
        : undefined;
    const query: StateQuery = { lab, part, region, account, role, tenants: this.tenants, demands, provision };
    const program = addBlock(DataExternal, this, STATE_NAMES.stateCheck, {
      program: [...hookCommand(this), 'check-state'],
      query: { json: literal(JSON.stringify(query)) },
    });
    this.address = dataAddressOf(program);
  }

  /** Returns nothing for a construct that is used outside a whole lab. */
  static of(scope: Construct): StateCheck | undefined {
    return scope.node.scopes
      .map(({ node }) => node.tryFindChild(ID))
      .find((each) => each instanceof StateCheck);
  }

  result(field: keyof CheckResult): Hcl {
    return `${this.address}.result.${field}`;
  }

  /** A failed precondition stops the plan of a deploy. Unlike an error of the program, it does not stop a destroy. */
  get accountIsReady(): Precondition[] {
    return [
      { condition: expr(`${this.result('isReady')} == "yes"`), errorMessage: expr(this.result('refusal')) },
    ];
  }

  get labId(): string {
    return expr(this.result('id'));
  }
}
