import { AwsProvider } from '@cdktf/provider-aws/lib/provider';
import { Annotations, Lazy, Token } from 'cdktf';
import type { Construct } from 'constructs';
import { isUndefined, omit, omitBy, pick } from 'es-toolkit';
import { when } from '../lib/base/records';
import type { Plan } from '../lib/model/plan/types';
import { awsProviderConfig } from './aws-provider';
import { expr, type Hcl, local } from './hcl';
import { defaultProvider, providersOf } from './providers';
import type { StateCheck } from './state-check';

/** An AWS provider's block in Terraform's JSON. */
interface ProviderJson {
  readonly region?: string;
  readonly profile?: string;
  readonly assume_role?: readonly { readonly role_arn?: string }[];
  readonly allowed_account_ids?: readonly string[];
  readonly forbidden_account_ids?: readonly string[];
}

/**
 * A lab's provider in a stack of the user's own. It has the settings of their provider, such as credentials and
 * endpoints, and adds the lab's tags. On their provider, those tags would make `hoplab sweep` take their resources too.
 */
export class InheritingProvider extends AwsProvider {
  /** The tag settings of both providers. Terraform merges them, since the user's may be tokens. */
  private readonly both: Hcl;

  constructor(scope: Construct, id: string, plan: Plan, check: StateCheck) {
    super(scope, id, awsProviderConfig(plan, check));
    const produce = (): object[] =>
      [this.inherited(), super.synthesizeAttributes()].map((each) =>
        pick(each as Record<string, unknown>, ['default_tags', 'ignore_tags']),
      );
    this.both = local(this, 'provider_tags', Lazy.anyValue({ produce }));
    this.node.addValidation({ validate: () => this.conflicts(plan) });
  }

  protected override synthesizeAttributes(): Record<string, unknown> {
    const [inherited, own] = [this.inherited(), super.synthesizeAttributes()];
    const each = (value: Hcl, none: Hcl): Hcl => `[for each in ${this.both} : try(each.${value}, ${none})]`;
    const ignored = (field: string): string => expr(`flatten(${each(`ignore_tags[0].${field}`, '[]')})`);
    return {
      ...own,
      // The lab's own are stricter, and `conflicts` sees to it that they agree.
      ...omit(inherited, ['region', 'allowed_account_ids', 'forbidden_account_ids']),
      default_tags: [{ tags: expr(`merge(${each('default_tags[0].tags', '{}')}...)`) }],
      ignore_tags: [{ keys: ignored('keys'), key_prefixes: ignored('key_prefixes') }],
    };
  }

  private inherited(): ProviderJson {
    const json = defaultProvider(this, 'aws')?.toTerraform() as
      { provider: { aws: [ProviderJson] } } | undefined;
    return omitBy(json?.provider.aws[0] ?? {}, isUndefined);
  }

  /** hoplab's steps call AWS too, and they know only the lab's settings and the shell's credentials. */
  private conflicts({ region, role, account }: Plan): string[] {
    const theirs = this.inherited();
    const { allowed_account_ids: allowed, forbidden_account_ids: forbidden } = theirs;
    const theirRole = theirs.assume_role?.at(-1)?.role_arn;
    const differs = (their: string | undefined, own: string | undefined): boolean =>
      their !== undefined && (own === undefined || (their !== own && !Token.isUnresolved(their)));
    const isBarred =
      account === undefined
        ? (allowed ?? forbidden)
        : forbidden?.includes(account) || allowed?.every((each) => differs(each, account));
    if (differs(theirs.profile, process.env.AWS_PROFILE))
      Annotations.of(this).addWarning(
        `hoplab's steps and commands sign in as your shell does. Set AWS_PROFILE to the provider's profile.`,
      );
    return [
      ...when(
        !defaultProvider(this, 'aws') && providersOf(this, 'aws').length > 1,
        "A lab takes the settings of the stack's AWS provider that has no alias. Add one, so that the lab's account is not left to chance.",
      ),
      ...when(
        differs(theirs.region, region),
        `The stack's AWS provider is for ${theirs.region}, but the lab's region is ${region}. Give both the same region.`,
      ),
      ...when(
        differs(theirRole, role),
        "The stack's AWS provider assumes a role, which hoplab's steps need too. Set aws.role to it in the lab's settings.",
      ),
      ...when(
        isBarred,
        "The stack's AWS provider is limited to some accounts. Set account to one of them in the lab's settings.",
      ),
    ];
  }
}
