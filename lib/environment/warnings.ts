import { EVERYWHERE } from './schema/ranges';
import type { Environment } from './types';

/** What is valid, but deserves a second look. */
export function warningsFor({ allowFrom }: Environment): string[] {
  return allowFrom.includes(EVERYWHERE)
    ? [`allowFrom is ${EVERYWHERE}: the whole internet can reach SSH on the proxy and the first hops.`]
    : [];
}
