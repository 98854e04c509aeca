import type { DialHost } from '../../model/plan/needs';
import { linux } from './linux';
import { coreOsBootFailure } from './linux/boot-status';
import type { System } from './types';
import { windows } from './windows';

export function systemOf({ os, coreOs }: DialHost): System {
  if (coreOs) return { ...linux, bootFailure: coreOsBootFailure };
  return os === 'windows' ? windows : linux;
}
