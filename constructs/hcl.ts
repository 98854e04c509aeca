import {
  ref,
  type TerraformDataSource,
  type TerraformElement,
  TerraformIterator,
  TerraformLocal,
  type TerraformResource,
  TerraformStack,
  Token,
} from 'cdktf';
import type { Construct } from 'constructs';
import { once } from 'es-toolkit';
import { InputError } from '../lib/base/errors';
import { suggest } from '../lib/base/suggest';
import { claimName } from './block-names';

/*
 * CDKTF has no typed way to index a for_each block, so those expressions are written in HCL. Anything
 * that comes from a user enters as a `literal`, never as a part of an expression.
 */

/** An HCL expression, not yet wrapped in `${}`. */
export type Hcl = string;

export function expr(hcl: Hcl): string {
  return `\${${hcl}}`;
}

/** As `expr`, for an argument that CDKTF types as a list or as a map. */
export const listExpr = (hcl: Hcl): string[] => Token.asList(Token.asAny(expr(hcl)));
export const mapExpr = (hcl: Hcl): Record<string, string> => Token.asStringMap(Token.asAny(expr(hcl)));

/** As `expr`, for a value that a construct hands out. It is a token, so CDKTF carries it into another stack. */
export function token(scope: Construct, hcl: Hcl): string {
  return Token.asString(ref(hcl, TerraformStack.of(scope)));
}

/** Terraform would find a wrong name only when it plans. `kind` is as in "subnet". */
export function refuseUnknown(key: string, keys: readonly string[], kind: string): void {
  if (keys.includes(key)) return;
  throw new InputError(
    `The lab has no ${kind} "${key}". ${keys.length > 0 ? suggest(key, keys) : 'It has none.'}`,
  );
}

/** One entry of a block or a map. */
export function entryOf(collection: Hcl, key: string, keys: readonly string[], kind: string): Hcl {
  refuseUnknown(key, keys, kind);
  return `${collection}["${key}"]`;
}

/** A map with only these keys of another. */
export function entriesOf(map: Hcl, ids: readonly string[]): string {
  return expr(`{ for id in ${idList(ids)} : id => ${map}[id] }`);
}

/** Gives a block the exact name that it has in state, wherever it is in the construct tree. Throws if that is taken. */
export function named<T extends TerraformElement>(element: T): T {
  element.overrideLogicalId(element.node.id);
  claimName(element);
  return element;
}

/** Makes a block, `named` by its id. */
export function addBlock<Block extends TerraformElement, Config>(
  Type: new (scope: Construct, id: string, config: Config) => Block,
  scope: Construct,
  id: string,
  config: NoInfer<Config>,
): Block {
  return named(new Type(scope, id, config));
}

export function addressOf(block: TerraformResource): Hcl {
  return `${block.terraformResourceType}.${block.friendlyUniqueId}`;
}

export function dataAddressOf(block: TerraformDataSource): Hcl {
  return `data.${block.terraformResourceType}.${block.friendlyUniqueId}`;
}

/** Escapes every string in a value, keys too, so that Terraform reads no `${` or `%{` in it as a template. */
export function literal<T>(value: T): T {
  if (typeof value === 'string') return value.replace(/[$%]+(?=\{)/g, (run) => expr(`"${run}"`)) as T;
  if (Array.isArray(value)) return value.map(literal) as T;
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(literal(Object.entries(value))) as T;
}

/** Declares a local value, and returns its address. */
export function local(scope: Construct, name: string, value: unknown): Hcl {
  return `local.${named(new TerraformLocal(scope, name, value)).friendlyUniqueId}`;
}

/** A local that is declared only once something refers to it, since tflint objects to unused ones. */
export function localOnDemand(scope: Construct, name: string, value: unknown): () => Hcl {
  return once(() => local(scope, name, value));
}

/** Repeats a block over a map or set, whose entries it then sees as `each.key` and `each.value`. */
export function forEach(collection: Hcl): TerraformIterator {
  return TerraformIterator.fromMap(expr(collection) as unknown as Record<string, string>);
}

export const forEachId = (ids: readonly string[]): TerraformIterator => forEach(`toset(${idList(ids)})`);

/** For ids that hoplab made itself, which hold nothing to escape. */
export function idList(ids: readonly string[]): Hcl {
  return JSON.stringify(ids);
}

/** Writes hoplab's own data as an expression. Strings made by `expr` are evaluated. */
export function objectOf(value: unknown): Hcl {
  if (Array.isArray(value)) return `[${value.map(objectOf).join(', ')}]`;
  if (typeof value === 'object' && value !== null) {
    return `{ ${Object.entries(value)
      .map(([key, item]) => `${key} = ${objectOf(item)}`)
      .join(', ')} }`;
  }
  if (Token.isUnresolved(value)) return `"${String(value)}"`;
  return /^\$\{(.*)\}$/s.exec(String(value))?.[1] ?? JSON.stringify(value);
}
