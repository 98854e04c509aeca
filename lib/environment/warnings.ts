import { EVERYWHERE } from './schema/ranges';
import type { Environment } from './types';

/** What is valid, but deserves a second look. */
export function warningsFor({ allowFrom, octopus }: Environment): string[] {
  const warnings: string[] = [];
  if (allowFrom.includes(EVERYWHERE)) {
    warnings.push(
      `allowFrom is ${EVERYWHERE}: the whole internet can reach SSH on the proxy and the first hops.`,
    );
  }
  if (octopus?.certificate.keyFile !== undefined) {
    warnings.push(
      'octopus.certificate.keyFile gives every node the same private key, so any node can pose as another.',
    );
  }
  return warnings;
}
