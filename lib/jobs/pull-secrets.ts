import type { Source } from '../environment/types';
import { InputError } from '../errors';
import { describeSource, readJsonText } from '../sources';

/** Joins registry logins in Docker's format. For a registry that is in several, the last one counts. */
export function mergePullSecrets(sources: readonly Source[]): string {
  return JSON.stringify({ auths: Object.fromEntries(sources.flatMap(loginsIn)) });
}

function loginsIn(source: Source): [string, unknown][] {
  const text = readJsonText(source, 'A pull secret');
  let auths: unknown;
  try {
    auths = (JSON.parse(text) as { auths?: unknown }).auths;
  } catch {
    // The parser's message would quote the secret.
  }
  const logins: [string, unknown][] =
    typeof auths === 'object' && auths !== null ? Object.entries(auths) : [];
  // Docker leaves the entries empty when a credential helper keeps them.
  if (logins.some(([, login]) => Object.keys(login ?? {}).length > 0)) return logins;
  throw new InputError(
    `The pull secret in ${describeSource(source)} holds no login. Give JSON of the form {"auths": {...}}, ` +
      'as `podman login --authfile` writes it.',
  );
}
