import { Password, type PasswordConfig } from '@cdktf/provider-random/lib/password';
import { PrivateKey } from '@cdktf/provider-tls/lib/private-key';
import { Construct } from 'constructs';
import { intersection, uniq } from 'es-toolkit';
import { proxyUsersOf, registryUsersOf } from '../lib/model/plan/clients';
import { keyIds, keyIdsOf, REGISTRY } from '../lib/model/plan/names';
import type { Plan } from '../lib/model/plan/types';
import { usesWinRm } from '../lib/model/settings/systems';
import type { Secrets } from '../lib/model/stored/manifest';
import { STATE_NAMES } from '../lib/model/stored/state-names';
import { addBlock, addressOf, entriesOf, expr, forEachId, type Hcl, local } from './hcl';
import type { WithPlan } from './props';
import { RegistryCertificate } from './registry-certificate';

export interface WithSecrets {
  /** The lab's keys and passwords. */
  readonly secrets: LabSecrets;
}

export type LabSecretsProps = WithPlan;

export interface WantedSecrets {
  /** By the ids of `keyIds`. The operator's key is always among them. */
  readonly keys?: readonly string[];
  /** Whose passwords. */
  readonly clients?: readonly string[] | 'all';
  readonly registryKey?: boolean;
}

/** The lab's SSH keys and passwords. They are made by Terraform and live in its state. */
export class LabSecrets extends Construct {
  /** Maps by the ids of `keyIds`. */
  readonly publicKeys: Hcl;
  readonly privateKeys: Hcl;
  /** Maps by tenant or client. */
  readonly proxyPasswords: Hcl;
  readonly adminPasswords: Hcl;
  readonly registryPasswords: Hcl;
  readonly registry?: RegistryCertificate;

  private readonly plan: Plan;

  constructor(scope: Construct, id: string, { plan }: LabSecretsProps) {
    super(scope, id);
    this.plan = plan;
    const keys = addBlock(PrivateKey, this, STATE_NAMES.keys, {
      forEach: forEachId(keyIdsOf(plan)),
      algorithm: 'ED25519',
    });
    const eachKey = (value: Hcl): string => expr(`{ for id, key in ${addressOf(keys)} : id => ${value} }`);
    this.publicKeys = local(this, 'public_keys', eachKey('trimspace(key.public_key_openssh)'));
    this.privateKeys = local(this, 'private_keys', eachKey('key.private_key_openssh'));
    this.proxyPasswords = this.addPasswords(STATE_NAMES.proxyPasswords, proxyUsersOf(plan), {});
    // Windows wants three kinds of character.
    this.adminPasswords = this.addPasswords(STATE_NAMES.adminPasswords, winRmTenantsOf(plan), {
      minLower: 1,
      minUpper: 1,
      minNumeric: 1,
    });
    this.registryPasswords = this.addPasswords(STATE_NAMES.registryPasswords, registryUsersOf(plan), {});
    const registry = plan.hosts[REGISTRY];
    if (registry) this.registry = new RegistryCertificate(this, 'registry', { host: registry });
  }

  /** The `Secrets` for a step. */
  select({ keys = [], clients = [], registryKey }: WantedSecrets): Record<keyof Secrets, unknown> {
    const wanted = (users: string[]): string[] => (clients === 'all' ? users : intersection(users, clients));
    return {
      privateKeys: entriesOf(this.privateKeys, [keyIds.operator, ...keys]),
      proxyPasswords: entriesOf(this.proxyPasswords, wanted(proxyUsersOf(this.plan))),
      adminPasswords: entriesOf(this.adminPasswords, wanted(winRmTenantsOf(this.plan))),
      registryPasswords: entriesOf(this.registryPasswords, wanted(registryUsersOf(this.plan))),
      registryKey: registryKey ? this.registry?.key : undefined,
    };
  }

  /** With no special characters: passwords go into URLs and inventories, which tools unescape in different ways. */
  private addPasswords(name: string, tenants: readonly string[], rules: Partial<PasswordConfig>): Hcl {
    const passwords = addBlock(Password, this, name, {
      forEach: forEachId(tenants),
      length: 32,
      special: false,
      ...rules,
    });
    return local(
      this,
      `${name}_by_tenant`,
      expr(`{ for tenant, password in ${addressOf(passwords)} : tenant => password.result }`),
    );
  }
}

function winRmTenantsOf({ hosts }: Plan): string[] {
  return uniq(Object.values(hosts).flatMap((host) => (usesWinRm(host) && host.tenant) || []));
}
