/*
 * Terraform forces `create_before_destroy` on all that a resource with it depends on, and runs no destroy
 * provisioner when it replaces such a resource. So a user's resource could switch the hooks off in silence.
 */
import type { TerraformStack } from 'cdktf';
import { InputError } from '../lib/base/errors';
import { isObject } from '../lib/base/records';
import { BlockerCheck } from './blocker-check';
import { DestroyHook } from './destroy-hook';
import { addressOf } from './hcl';
import { resourcesOf } from './stack-resources';

type Blocks = Readonly<Record<string, unknown>>;

/** The JSON of a stack, after all overrides and aspects. */
export interface StackJson {
  readonly resource?: Readonly<Record<string, Blocks>>;
  readonly data?: Readonly<Record<string, Blocks>>;
  readonly module?: Blocks;
  readonly locals?: Blocks;
}

const ADDRESS = /(?<![\w.-])(?:data\.)?[\w-]+\.[\w-]+/g;

export function refuseSkippedHooks(stack: TerraformStack, json: StackJson): void {
  // Every resource of the user's depends on the check for blockers, which only saves time.
  const hooks = resourcesOf(stack)
    .filter((each) => each instanceof DestroyHook && !(each.node.scope instanceof BlockerCheck))
    .map(addressOf);
  const blocks = blocksOf(json);
  const inUse = hooks.filter((hook) => !hasNoInstances(blocks.get(hook), blocks));
  for (const [address, body] of blocks) {
    // What a module holds is not known at synthesis.
    const isModule = address.startsWith('module.');
    if (!isModule && !createsBeforeDestroy(body)) continue;
    const chain = chainToHook(address, blocks, inUse);
    if (!chain) continue;
    throw new InputError(
      `${stack.node.id}: ${address} ${isModule ? 'may hold a resource with' : 'has'} create_before_destroy, which would make Terraform skip the destroy hook ${chain.at(-1)}.\n` +
        (chain.length > 1 ? `  It depends on that hook: ${chain.join(' -> ')}\n` : '') +
        `  Remedy: ${isModule ? 'make it' : 'remove create_before_destroy from it, or make it'} depend on the lab's hosts or network instead of its steps`,
    );
  }
}

function blocksOf({ resource = {}, data = {}, module = {}, locals = {} }: StackJson): Map<string, unknown> {
  const groups: [string, Blocks][] = [
    ...Object.entries(resource),
    ...Object.entries(data).map(([type, blocks]): [string, Blocks] => [`data.${type}`, blocks]),
    ['module', module],
    ['local', locals],
  ];
  return new Map(
    groups.flatMap(([prefix, blocks]) =>
      Object.entries(blocks).map(([name, body]) => [`${prefix}.${name}`, body]),
    ),
  );
}

function createsBeforeDestroy(body: unknown): boolean {
  // Terraform's JSON also takes a list of blocks, and a string for a boolean.
  const lifecycles = [body].flat().flatMap((block) => (isObject(block) ? block.lifecycle : []));
  return lifecycles.some((each) => isObject(each) && /true|^1$/.test(String(each.create_before_destroy)));
}

/** Whether the block repeats over an empty map, as the deregistration hooks do in a lab with no servers. */
function hasNoInstances(body: unknown, blocks: ReadonlyMap<string, unknown>): boolean {
  const [address = ''] = isObject(body) ? addressesIn(body.for_each) : [];
  const entries = address.startsWith('local.') ? blocks.get(address) : undefined;
  return isObject(entries) && Object.keys(entries).length === 0;
}

/** The shortest chain of dependencies from a block to a hook. */
function chainToHook(
  start: string,
  blocks: ReadonlyMap<string, unknown>,
  hooks: readonly string[],
): string[] | undefined {
  const chains = new Map([[start, [start]]]);
  for (const [address, chain] of chains) {
    if (hooks.includes(address)) return chain;
    for (const next of addressesIn(blocks.get(address)))
      if (blocks.has(next) && !chains.has(next)) chains.set(next, [...chain, next]);
  }
  return undefined;
}

function addressesIn(value: unknown): string[] {
  if (typeof value === 'string') return value.match(ADDRESS) ?? [];
  return typeof value === 'object' && value !== null ? Object.entries(value).flat().flatMap(addressesIn) : [];
}
