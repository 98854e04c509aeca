import { DataExternal } from '@cdktf/provider-external/lib/data-external';
import { Construct } from 'constructs';
import { refuseUnchecked } from '../lib/model/plan/checked';
import { factsFolder, type FactsQuery } from '../lib/model/stored/queries';
import { STATE_NAMES } from '../lib/model/stored/state-names';
import { addBlock, dataAddressOf, expr, type Hcl, literal, local } from './hcl';
import { hookCommand } from './hook-command';
import type { WithPlan } from './props';
import { pathFromStack } from './stack-paths';

export interface WithLabFacts {
  /** The deployed lab, as the cluster's stack reads it. */
  readonly lab: LabFacts;
}

export type LabFactsProps = WithPlan;

/** The deployed lab as the cluster stack sees it. It is read as the tools read it, so outputs need hold no key. */
export class LabFacts extends Construct {
  /** An object with the fields of `Facts`. */
  readonly facts: Hcl;
  /** One with those of `SecretFacts`, marked as sensitive. */
  readonly secrets: Hcl;

  constructor(scope: Construct, id: string, { plan }: LabFactsProps) {
    super(scope, id);
    // Everything in the cluster is built on this construct.
    refuseUnchecked(plan);
    const query: FactsQuery = {
      lab: plan.lab,
      tenants: plan.cluster ? Object.keys(plan.tenants) : [],
      pullSecrets: plan.cluster?.pullSecrets ?? [],
    };
    const program = addBlock(DataExternal, this, STATE_NAMES.labFacts, {
      program: [...hookCommand(this), 'read-lab'],
      query: { json: expr(`jsonencode(${local(this, 'facts_query', literal(query))})`) },
    });
    this.facts = local(this, 'facts', expr(`jsondecode(${dataAddressOf(program)}.result.json)`));
    const folder = literal(pathFromStack(this, factsFolder(plan.lab)));
    const file = local(this, 'secrets_file', `${folder}/${expr(`${this.facts}.secretsFile`)}`);
    this.secrets = local(this, 'secret_facts', expr(`sensitive(try(jsondecode(file(${file})), null))`));
  }
}
