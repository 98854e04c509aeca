/** CDKTF merges two blocks that have one name without a word, so a fixed name may be used once in a stack. */
import {
  TerraformDataSource,
  TerraformElement,
  TerraformLocal,
  TerraformResource,
  type TerraformStack,
} from 'cdktf';
import { InputError } from '../lib/base/errors';

const owners = new WeakMap<TerraformStack, Map<string, TerraformElement>>();

/** Throws if another block of the stack has the same name. A block with a name from CDKTF is found at synthesis. */
export function claimName(element: TerraformElement): void {
  const stack = element.cdktfStack;
  if (!owners.has(stack)) {
    owners.set(stack, new Map());
    stack.node.addValidation({
      validate: () =>
        stack.node
          .findAll()
          .filter((node) => TerraformElement.isTerraformElement(node))
          .flatMap((block) => clashOf(block) ?? []),
    });
  }
  const clash = clashOf(element);
  if (clash) throw new InputError(clash);
  owners.get(stack)?.set(blockAddress(element), element);
}

function clashOf(element: TerraformElement): string | undefined {
  const address = blockAddress(element);
  const owner = owners.get(element.cdktfStack)?.get(address);
  if (!owner || owner === element) return undefined;
  return (
    `${element.node.path} would overwrite ${owner.node.path}, because both are ${address} in Terraform. ` +
    "hoplab's blocks have fixed names: put a second lab in a stack of its own, and give your own block another id."
  );
}

function blockAddress(element: TerraformElement): string {
  const name = element.friendlyUniqueId;
  if (element instanceof TerraformResource) return `${element.terraformResourceType}.${name}`;
  if (element instanceof TerraformDataSource) return `data.${element.terraformResourceType}.${name}`;
  return `${element instanceof TerraformLocal ? 'local' : element.constructor.name}.${name}`;
}
