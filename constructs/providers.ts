import { TerraformDataSource, type TerraformProvider, TerraformResource, TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';
import { PROVIDER_ALIAS } from '../lib/model/stored/lab-note';
import { onSynthesis } from './stack-resources';

export function providersOf(scope: Construct, type: string): TerraformProvider[] {
  return TerraformStack.of(scope)
    .allProviders()
    .filter(({ terraformResourceType }) => terraformResourceType === type);
}

/** The one that a resource gets if it names none. */
export const defaultProvider = (scope: Construct, type: string): TerraformProvider | undefined =>
  providersOf(scope, type).find(({ alias }) => alias === undefined);

/** Adds providers that take no settings, by their types, unless the finished stack has them already. */
export function addMissingProviders(
  scope: Construct,
  providers: Readonly<Record<string, new (scope: Construct, id: string) => TerraformProvider>>,
): void {
  onSynthesis(scope, () => {
    for (const [type, Provider] of Object.entries(providers))
      if (!defaultProvider(scope, type)) new Provider(scope, `${type}_provider`);
  });
}

/** Makes a provider serve the blocks under `scope` and no others, so that the user's own provider stays as it is. */
export function reserveProvider(scope: Construct, provider: TerraformProvider): void {
  provider.alias = PROVIDER_ALIAS;
  for (const block of scope.node.findAll()) {
    const isBlock =
      TerraformResource.isTerraformResource(block) || TerraformDataSource.isTerraformDataSource(block);
    if (isBlock && block.terraformResourceType.startsWith(`${provider.terraformResourceType}_`))
      block.provider = provider;
  }
}
