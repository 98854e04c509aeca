/** What Terraform hands to each step of a deploy. */
import type { AnyAccess } from '../enrolment';
import type { Plan } from '../plan/types';
import type { ProvisionStep, ServerName } from '../settings/types';
import type { AwsAccess } from '../stored/aws-access';
import type { AwxAccess, StackName } from '../stored/hook-inputs';
import type { EnrolLab, SetupLab, SharedSetupLab, StepLab } from './lab';

export interface TenantSetupInput extends SetupLab {
  readonly tenant: string;
}

export interface SharedSetupInput extends SharedSetupLab {
  readonly host: string;
}

export interface EnrolInput extends EnrolLab {
  readonly node: string;
  readonly tenant: string;
  readonly certificate?: SealedCertificate;
}

export interface ProvisionInput extends StepLab<Plan> {
  readonly tenant: string;
}

export interface ProvisionNeeds {
  readonly steps: readonly Pick<ProvisionStep, 'kind' | 'file' | 'secrets'>[];
}

export interface HostRecords {
  readonly zoneId: string;
  /** By each host's DNS name. */
  readonly addresses: Readonly<Record<string, string>>;
}

export interface ZoneInput extends AwsAccess {
  readonly zoneId: string;
  readonly zone: string;
  /** The ids of those in the file. Their names could exceed what a variable holds. */
  readonly hosts: readonly string[];
}

export interface RecordsInput extends AwsAccess, HostRecords {
  /** See `hostNames` in `CheckResult`. */
  readonly earlierNames: readonly string[];
}

/** From the Secret of a tenant's service account. */
export interface AccountToken {
  readonly token: string;
  readonly ca: string;
}

export interface AwxInput extends AccountToken {
  readonly lab: string;
  readonly tenant: string;
  readonly access: AwxAccess;
}

export interface ForgetTenantsInput extends StackName {
  /** Those that stay. */
  readonly tenants: readonly string[];
  /** See `CheckResult`. */
  readonly removal: string;
}

export interface ForgetHostsInput {
  readonly lab: string;
  /** The ids of the existing hosts that have a key. */
  readonly hosts: readonly string[];
}

/** What a lab needs of the servers outside it. What a server `expects` stands beside its access. It holds no secret. */
export interface OutsideServers extends Partial<
  Record<ServerName, AnyAccess | { readonly access: AnyAccess }>
> {
  readonly dnsZone: string;
  readonly awx?: AwxAccess;
}

export interface SealedCertificate {
  readonly sealed: string;
  readonly sealKey: string;
  readonly thumbprint: string;
}

export interface UnlockInput {
  readonly lab: string;
  readonly tenant: string;
  readonly ownerUid: string;
}
