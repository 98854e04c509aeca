/** Variables for playbooks, scripts and Puppet. Unlike all other values, they reach the schema with their types. */
import * as z from 'zod';
import { isObject, type Value } from '../../../base/records';
import type { Source } from '../../../base/sources';
import { secretFault } from './faults';
import { byName, report, type TextRule } from './fields';
import { freeText } from './free-text';
import { secretSource } from './source';

/** Ansible sets these itself, or reads them as keywords. */
const RESERVED =
  /^(groups|group_names|hostvars|inventory_(hostname|hostname_short|dir|file)|playbook_dir|role_(name|names|path)|omit|vars)$/;
const READ_ONLY = /^(E?UID|PPID|SHELLOPTS|BASHOPTS|BASH_VERSINFO)$/;
/** With one of these, a variable could take a connection past the chain or the check of host keys. */
const CONNECTION =
  /^ansible_(host|port|user|password|connection|private_key\w*|host_key_checking|control_path\w*|(ssh|scp|sftp|paramiko|winrm|psrp)_\w+)$/;

const variableName: TextRule = (typed) => {
  if (!/^[A-Za-z_]\w{0,127}$/.test(typed)) {
    return {
      message: 'Not the name of a variable.',
      mend: 'Use letters, digits and "_", starting with a letter.',
    };
  }
  if (RESERVED.test(typed)) return { message: 'Ansible reserves this name.', mend: 'Use another name.' };
  if (READ_ONLY.test(typed))
    return { message: 'A shell script cannot be given this name.', mend: 'Use another name.' };
  if (CONNECTION.test(typed))
    return { message: 'hoplab decides how Ansible reaches a node.', mend: 'Remove this variable.' };
  return typed;
};

/** `{ variable: NAME }` or `{ file: path }`. */
export const isSource = (value: unknown): value is Source =>
  isObject(value) && /^(variable|file)$/.test(Object.keys(value).join());

function checkValue(value: unknown, context: z.RefinementCtx, path: (string | number)[] = []): void {
  if (typeof value === 'string') {
    const fault = secretFault(value) ?? (value.trim() === '' ? value : freeText(value));
    if (typeof fault !== 'string') report(context, fault, path);
  } else if (Array.isArray(value)) {
    value.forEach((item, index) => checkValue(item, context, [...path, index]));
  } else if (isSource(value)) {
    const mend =
      'Make the secret a variable of its own in a step. If this is plain data, put it in group_vars.';
    report(
      context,
      { message: 'This names a secret, which is not read inside a list or a mapping.', mend, secret: true },
      path,
    );
  } else if (isObject(value)) {
    for (const [key, item] of Object.entries(value)) {
      // In JSON, Ansible reads a mapping with such a key as a template, a vault or a type.
      if (key.startsWith('__ansible_'))
        report(context, { message: 'Ansible reserves this key.', mend: 'Use another.' }, [...path, key]);
      checkValue(key, context, [...path, key]);
      checkValue(item, context, [...path, key]);
    }
  } else if (typeof value === 'symbol') {
    report(context, { message: 'This value does not fit.', mend: 'Write text, a number or a list.' }, path);
  }
}

const nodeValue = z.unknown().superRefine((value, context) => {
  if (!isSource(value)) return checkValue(value, context);
  report(context, {
    message: "This names a secret, and a node's variables go into inventories and Puppet's facts.",
    mend: 'Move it to the vars of a step in provision.',
    secret: true,
  });
});

const stepValue = z.unknown().superRefine((value, context) => {
  if (!isSource(value)) return checkValue(value, context);
  for (const issue of secretSource.safeParse(value, { jitless: true }).error?.issues ?? [])
    context.addIssue({ ...issue });
});

export const nodeVariables = byName(variableName, nodeValue as z.ZodType<Value, Value>);
export const stepVariables = byName(variableName, stepValue as z.ZodType<Value, Value>);

/** The Plan holds variables as JSON, because Terraform would sort the keys of a mapping and drop a null. */
export function toJson(variables: Readonly<Record<string, Value>> = {}): string | undefined {
  return Object.keys(variables).length > 0 ? JSON.stringify(variables) : undefined;
}
