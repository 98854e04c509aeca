import { AwsProvider, type AwsProviderConfig } from '@cdktf/provider-aws/lib/provider';
import { Annotations, Lazy } from 'cdktf';
import type { Construct } from 'constructs';
import { isUndefined, omit, omitBy, pick } from 'es-toolkit';
import { when } from '../lib/base/records';
import { expr, type Hcl, local } from './hcl';
import { defaultProvider } from './providers';

/** An AWS provider's block in Terraform's JSON. */
interface ProviderJson {
  readonly region?: string;
  readonly profile?: string;
  readonly assume_role?: readonly { readonly role_arn?: string }[];
  readonly forbidden_account_ids?: unknown;
}

/**
 * A lab's provider in a stack of the user's own. It has the settings of their provider, such as credentials and
 * endpoints, and adds the lab's tags. On their provider, those tags would make `hoplab sweep` take their resources too.
 */
export class InheritingProvider extends AwsProvider {
  /** The tag settings of both providers. Terraform merges them, since the user's may be tokens. */
  private readonly both: Hcl;

  constructor(scope: Construct, id: string, config: AwsProviderConfig) {
    super(scope, id, config);
    const produce = (): object[] =>
      [this.inherited(), super.synthesizeAttributes()].map((each) =>
        pick(each as Record<string, unknown>, ['default_tags', 'ignore_tags']),
      );
    this.both = local(this, 'provider_tags', Lazy.anyValue({ produce }));
    this.node.addValidation({ validate: () => this.conflicts(config) });
  }

  protected override synthesizeAttributes(): Record<string, unknown> {
    const [inherited, own] = [this.inherited(), super.synthesizeAttributes()];
    const each = (value: Hcl, none: Hcl): Hcl => `[for each in ${this.both} : try(each.${value}, ${none})]`;
    const ignored = (field: string): string => expr(`flatten(${each(`ignore_tags[0].${field}`, '[]')})`);
    return {
      // The provider takes only one of the two lists.
      ...(inherited.forbidden_account_ids ? omit(own, ['allowed_account_ids']) : own),
      ...inherited,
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
  private conflicts(own: AwsProviderConfig): string[] {
    const { region, profile, assume_role: roles } = this.inherited();
    const [role, ownRole] = [
      roles?.at(-1)?.role_arn,
      (own.assumeRole as { roleArn: string }[] | undefined)?.[0]?.roleArn,
    ];
    if (profile !== undefined && profile !== process.env.AWS_PROFILE)
      Annotations.of(this).addWarning(
        `hoplab's steps and commands sign in as your shell does. Set AWS_PROFILE to the provider's profile.`,
      );
    return [
      ...when(
        region !== undefined && region !== own.region,
        `The stack's AWS provider is for ${region}, but the lab's region is ${own.region}. Give both the same region.`,
      ),
      ...when(
        role !== undefined && role !== ownRole,
        `The stack's AWS provider assumes ${role}, which hoplab's steps need too. Set aws.role to it in the lab's settings.`,
      ),
    ];
  }
}
