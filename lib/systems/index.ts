import type { Host } from '../plan/types';
import { linux } from './linux';
import type { NodeSystem } from './types';
import { windows } from './windows';

export function systemOf({ os }: Host): NodeSystem {
  return os === 'windows' ? windows : linux;
}
