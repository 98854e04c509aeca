import type { Host } from '../../model/plan/types';
import type { Os } from '../../model/settings/systems';
import { coreos } from './coreos';
import { linux } from './linux';
import type { System } from './types';
import { windows } from './windows';

const SYSTEMS: Readonly<Record<Os | 'coreos', System>> = { linux, coreos, windows };

/** State holds Fedora CoreOS as Linux with a flag. */
export function systemOf({ os, coreOs }: Pick<Host, 'os' | 'coreOs'>): System {
  return SYSTEMS[coreOs ? 'coreos' : os];
}
