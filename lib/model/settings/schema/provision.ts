import { posix } from 'node:path';
import { omitBy, pickBy } from 'es-toolkit';
import type { z } from 'zod';
import type { Source } from '../../../base/sources';
import { integer, list, section } from './fields';
import { hostNames } from './host-names';
import { relativePath } from './source';
import { isSource, stepVariables, toJson } from './variables';

const MAX_STEPS = 100;

const file = relativePath('Make it relative to the environment file.').optional();

const stepSection = section({
  playbook: file.describe('An Ansible playbook, relative to this file.'),
  script: file.describe('A shell script, or PowerShell for Windows nodes, relative to this file.'),
  hosts: hostNames.prefault('all').describe('The nodes or groups that it runs on.'),
  vars: stepVariables
    .optional()
    .describe('Variables for this step. A secret is { variable: NAME } or { file: path }.'),
  timeoutMinutes: integer(1, 1440).prefault(60).describe('How long it may run.'),
});

export const provision = list(stepSection, { max: MAX_STEPS })
  .prefault([])
  .describe('Playbooks and scripts that a deploy runs in this order, once the nodes are enrolled.');

export type StepSection = z.output<typeof stepSection>;

export interface ProvisionStep extends Pick<StepSection, 'hosts' | 'timeoutMinutes'> {
  readonly kind: 'playbook' | 'script';
  /** Relative to the project. */
  readonly file: string;
  readonly varsJson?: string;
  readonly secrets: Readonly<Record<string, Source>>;
}

/** `folder` holds the environment file, and is relative to the project. */
export function toStep(step: StepSection, folder: string): ProvisionStep {
  const { playbook, script = '', hosts, vars = {}, timeoutMinutes } = step;
  return {
    kind: playbook === undefined ? 'script' : 'playbook',
    file: posix.join(folder, playbook ?? script),
    hosts,
    varsJson: toJson(omitBy(vars, isSource) as typeof vars),
    secrets: pickBy(vars, isSource) as ProvisionStep['secrets'],
    timeoutMinutes,
  };
}
