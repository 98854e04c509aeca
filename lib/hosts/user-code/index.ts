import { mapValues } from 'es-toolkit';
import type { Value } from '../../base/records';
import type { Host } from '../../model/plan/types';
import { systemOf } from '../systems';
import type { System } from '../systems/types';
import { bash } from './bash';
import { powershell } from './powershell';
import type { Runner } from './types';

const RUNNERS: Readonly<Record<System['language'], Runner>> = { bash, PowerShell: powershell };

export const runnerOf = (host: Pick<Host, 'os'>): Runner => RUNNERS[systemOf(host).language];

/** Text goes into a script's environment as it is, and any other value as JSON. */
export function asEnvironment(variables: Readonly<Record<string, Value>>): Record<string, string> {
  return mapValues(variables, (value) => (typeof value === 'string' ? value : JSON.stringify(value)));
}
