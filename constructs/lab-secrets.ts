import { Password } from '@cdktf/provider-random/lib/password';
import { PrivateKey } from '@cdktf/provider-tls/lib/private-key';
import { Construct } from 'constructs';
import { STATE_NAMES } from '../lib/manifest/state';
import { keyIds } from '../lib/plan/names';
import type { Plan } from '../lib/plan/types';
import { addressOf, forEach, type Hcl, idList, named } from './hcl';

export interface LabSecretsProps {
  readonly plan: Plan;
}

/** The lab's SSH keys and proxy passwords. They are made by Terraform and live in its state. */
export class LabSecrets extends Construct {
  private readonly keys: PrivateKey;
  private readonly passwords: Password;

  constructor(scope: Construct, id: string, { plan }: LabSecretsProps) {
    super(scope, id);
    this.keys = named(
      new PrivateKey(this, STATE_NAMES.keys, {
        forEach: forEach(`toset(${idList(keyIdsOf(plan))})`),
        algorithm: 'ED25519',
      }),
    );
    this.passwords = named(
      new Password(this, STATE_NAMES.proxyPasswords, {
        forEach: forEach(`toset(${idList(passwordHoldersOf(plan))})`),
        length: 32,
        // It goes into proxy URLs, which tools unescape in different ways.
        special: false,
      }),
    );
  }

  publicKey(id: Hcl): Hcl {
    return `trimspace(${addressOf(this.keys)}[${id}].public_key_openssh)`;
  }

  privateKey(id: Hcl): Hcl {
    return `${addressOf(this.keys)}[${id}].private_key_openssh`;
  }

  proxyPassword(tenant: Hcl): Hcl {
    return `${addressOf(this.passwords)}[${tenant}].result`;
  }
}

export function keyIdsOf(plan: Plan): string[] {
  return [
    keyIds.operator,
    ...Object.keys(plan.tenants).flatMap((tenant) => [keyIds.jump(tenant), keyIds.machine(tenant)]),
    ...Object.keys(plan.hosts).flatMap((host) => [keyIds.host(host), keyIds.firstBoot(host)]),
  ];
}

export function passwordHoldersOf(plan: Plan): string[] {
  return plan.proxy.auth ? Object.keys(plan.tenants) : [];
}
