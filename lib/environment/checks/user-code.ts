/** Checks each provision step and each of the user's checks by itself, and that the files of the steps are there. */
import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { attempt } from 'es-toolkit';
import { messageOf } from '../../base/errors';
import { closest } from '../../base/suggest';
import { systemOf } from '../../hosts/systems';
import { readScript } from '../../hosts/user-code/read-script';
import type { StepSection } from '../../model/settings/schema/provision';
import { CHECK_KINDS } from '../../model/settings/schema/user-checks';
import { selectNodes } from '../../model/settings/selection';
import type { ProvisionStep, TenantSettings, UserCheck } from '../../model/settings/types';
import type { Problem } from '../problems';
import type { KeyPath } from '../source-tree';
import type { UnderCheck } from './types';

export function* checkUserCode({ file, environment, isIntact }: UnderCheck): Iterable<Problem> {
  for (const [name, tenant] of Object.entries(environment.tenants)) {
    const path = ['tenants', name];
    for (const [index, step] of tenant.provision.entries()) {
      const [at, written] = [[...path, 'provision', index], file.tenants[name]?.provision[index]];
      if (written && isIntact(...at)) yield* checkStep(written, step, tenant, at);
    }
    for (const [key, check] of Object.entries(tenant.checks))
      if (isIntact(...path, 'checks', key)) yield* checkCheck(check, tenant, [...path, 'checks', key]);
  }
}

function* checkStep(
  { playbook, script }: StepSection,
  { kind, file, hosts }: ProvisionStep,
  tenant: TenantSettings,
  path: KeyPath,
): Iterable<Problem> {
  if ((playbook === undefined) === (script === undefined)) {
    yield {
      path,
      message: 'A step has either a playbook or a script.',
      mend: script ? 'Make two steps of it.' : 'Add "playbook: <file>" or "script: <file>".',
    };
    return;
  }
  const at = [...path, kind];
  if (!existsSync(file) || !statSync(file).isFile()) {
    const folder = dirname(file);
    const isFolder = existsSync(folder) && statSync(folder).isDirectory();
    const near = isFolder && !existsSync(file) ? closest(basename(file), readdirSync(folder)) : undefined;
    const mend = near
      ? `Did you mean "${near}"?`
      : "Give a file's path, relative to the environment file. In code, it is relative to the project.";
    yield { path: at, message: `There is no file ${file}.`, mend };
  } else if (kind === 'script') {
    const [error] = attempt(() => readScript(file));
    if (error)
      yield { path: at, message: messageOf(error), mend: 'Save it as UTF-8, and keep it under 10 MB.' };
  }
  if (kind !== 'script') return;
  const language = /\.ps1$/i.test(file) ? 'PowerShell' : 'bash';
  const strangers = selectNodes(tenant.nodes, hosts).filter((name) => {
    const node = tenant.nodes[name];
    return node && systemOf(node).language !== language;
  });
  if (strangers.length === 0) return;
  yield {
    path: at,
    message: `This is a ${language === 'bash' ? 'shell' : language} script by its name, and ${strangers[0]} cannot run one.`,
    mend: 'Give the step "hosts: linux" or "hosts: windows". The name of a PowerShell script ends in .ps1.',
  };
}

function* checkCheck(check: UserCheck, { nodes }: TenantSettings, path: KeyPath): Iterable<Problem> {
  const kinds = CHECK_KINDS.filter((kind) => check[kind] !== undefined);
  if (kinds.length !== 1) {
    yield {
      path,
      message: `A check has exactly one of the keys ${CHECK_KINDS.join(', ')}.`,
      mend: kinds.length > 1 ? 'Make a check of each.' : 'Add one, such as "run: systemctl is-active nginx".',
    };
  }
  for (const key of ['status', 'contains'] as const) {
    if (check[key] !== undefined && check.url === undefined)
      yield { path: [...path, key], message: 'This is for a check with a url.', mend: 'Remove this key.' };
  }
  const unenrolled = selectNodes(nodes, check.hosts).filter((name) => !nodes[name]?.puppet);
  if (check.puppet && unenrolled.length > 0) {
    yield {
      path: [...path, 'puppet'],
      message: `${unenrolled[0]} will not be enrolled in Puppet.`,
      mend: 'Name only enrolled nodes under hosts. Nodes are enrolled if the lab has a puppet section.',
    };
  }
}
