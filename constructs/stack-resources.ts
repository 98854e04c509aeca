import { Aspects, TerraformResource, TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';
import { uniq } from 'es-toolkit';
import { addressOf } from './hcl';
import { TerraformData } from './terraform-data';

/** Every resource that is under a construct so far. */
export function resourcesUnder(scope: Construct): TerraformResource[] {
  return scope.node.findAll().filter((node) => TerraformResource.isTerraformResource(node));
}

/** Every resource that the stack has so far. */
export const resourcesOf = (scope: Construct): TerraformResource[] =>
  resourcesUnder(TerraformStack.of(scope));

/** Calls back at synthesis with the resources that were added from now on, such as a user's own. */
export function onLaterResources(scope: Construct, handle: (later: TerraformResource[]) => void): void {
  const earlier = new Set(resourcesOf(scope));
  // hoplab's own last blocks are hooks, which settle their order themselves.
  onSynthesis(scope, () =>
    handle(resourcesOf(scope).filter((each) => !earlier.has(each) && !(each instanceof TerraformData))),
  );
}

/** Calls back once the stack is complete. */
export function onSynthesis(scope: Construct, handle: () => void): void {
  Aspects.of(scope).add({
    visit: (node) => {
      if (node === scope) handle();
    },
  });
}

export function addDependencies(resource: TerraformResource, on: readonly TerraformResource[]): void {
  resource.dependsOn = uniq([...(resource.dependsOn ?? []), ...on.map(addressOf)]);
}
