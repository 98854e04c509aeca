import type { ITerraformDependable } from 'cdktf';
import { Construct } from 'constructs';
import { mapValues } from 'es-toolkit';
import { namespaceName } from '../lib/model/plan/names';
import type { AwxInput } from '../lib/model/steps/inputs';
import { KEEP_VARIABLE } from '../lib/model/steps/switches';
import type { AwxAccess, AwxRegistration } from '../lib/model/stored/hook-inputs';
import { SYNC_REVISION } from '../lib/model/stored/revision';
import { STATE_NAMES } from '../lib/model/stored/state-names';
import type { AwxAccounts } from './awx-accounts';
import { DestroyHook } from './destroy-hook';
import { addressOf, expr, forEach, literal, local } from './hcl';
import type { WithLabFacts } from './lab-facts';
import type { WithPlan } from './props';
import { Step } from './step';

export interface ContainerGroupsProps extends WithPlan, WithLabFacts {
  /** The service accounts with which AWX starts jobs. */
  readonly accounts: AwxAccounts;
  /** What a running job needs. It stays until AWX has let go of the tenant. */
  readonly dependsOn: readonly ITerraformDependable[];
}

/** Each tenant's objects in AWX. As for nodes, the hook that removes them is in state before they are made. */
export class ContainerGroups extends Construct {
  constructor(scope: Construct, id: string, { plan, accounts, lab, dependsOn }: ContainerGroupsProps) {
    super(scope, id);
    const { awx } = plan;
    const eachTenant = <T>(make: (tenant: string, access: AwxAccess) => T): Record<string, T> =>
      awx
        ? mapValues(plan.tenants, ({ name }) =>
            make(name, literal({ url: awx.url, token: awx.token, ca: awx.ca, inLab: awx.inLab })),
          )
        : {};
    const inputs = eachTenant((tenant, access): AwxInput & { digest: string } => ({
      lab: plan.lab,
      tenant,
      access,
      ...accounts.token(tenant),
      digest: expr(`${lab.facts}.tenants["${tenant}"].digest`),
    }));
    const check = new Step(this, 'check_awx', { step: 'check-awx', inputs, dependsOn });

    const registrations = eachTenant((tenant, access): AwxRegistration => ({
      access,
      name: namespaceName(plan.lab, tenant),
      mark: expr(`${lab.facts}.mark`),
      keep: awx?.keep ?? false,
    }));
    const hooks = new DestroyHook(this, STATE_NAMES.awxHooks, {
      step: 'remove-from-awx',
      forEach: forEach(local(this, 'awx_registrations', registrations)),
      dependsOn: [...dependsOn, check.resource],
      // Never replaced: a new url is as likely a typo, or the same server's new name, as another server.
      json: expr('jsonencode(each.value)'),
      switches: awx?.keep ? { [KEEP_VARIABLE]: '1' } : {},
    });

    new Step(this, 'sync_awx', {
      step: 'sync-awx',
      inputs,
      dependsOn: [hooks],
      triggers: { hook: expr(`${addressOf(hooks)}[each.key].id`), revision: SYNC_REVISION },
    });
  }
}
