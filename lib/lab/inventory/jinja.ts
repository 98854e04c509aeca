/** Ansible takes every value for a template, and a project's path may hold anything. */
import { mapValues } from 'es-toolkit';
import { isObject, type Value } from '../../base/records';
import type { Variables } from '../../model/stored/inventory';

const TEMPLATE = /\{[{%#]|^#jinja2:/;

/** What `!unsafe` is in JSON, the form in which AWX hands an inventory to Ansible. */
export const UNSAFE_KEY = '__ansible_unsafe';

/** Marks each of a user's texts that looks like a template, so that Ansible never renders it, wherever it is passed on. */
export function untemplated(variables: Variables): Variables {
  const mark = (value: Value): Value => {
    if (typeof value === 'string') return TEMPLATE.test(value) ? { [UNSAFE_KEY]: value } : value;
    if (Array.isArray(value)) return value.map(mark);
    return isObject(value) ? untemplated(value) : value;
  };
  return mapValues(variables, mark);
}

/** A value that comes out of Jinja as `text`. */
export function asText(text: string): string {
  return TEMPLATE.test(text) ? `{{ ${expressionFor(text)} }}` : text;
}

/** A value that is a file's exact content. Ansible never takes what a lookup returns for a template. */
export function fileContent(path: string): string {
  return `{{ lookup('ansible.builtin.file', ${expressionFor(path)}, rstrip=false) }}`;
}

/** Ansible's versions differ on escapes in a string literal, so text that needs one is encoded. */
function expressionFor(text: string): string {
  return /['\\{}]/.test(text) ? `('${Buffer.from(text).toString('base64')}' | b64decode)` : `'${text}'`;
}
