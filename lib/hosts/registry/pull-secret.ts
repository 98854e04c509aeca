/** Registry logins in Docker's JSON format. No message quotes the file. */
import { InputError } from '../../base/errors';
import { holdSecret } from '../../base/secrets';
import { describeSource, readContent, type Source } from '../../base/sources';

export type Login = Readonly<Record<string, unknown>>;

const SECRETS = ['auth', 'password', 'identitytoken', 'registrytoken'];
const MEND =
  'Give JSON of the form {"auths": {"<registry>": {"auth": "..."}}}, as `podman login --authfile` writes it.';

/** By registry. The entries with no secret that a credential helper leaves are dropped, since no host of a lab has one. */
export function readLogins(source: Source, what: string): Record<string, Login> {
  const refuse = (reason: string): never => {
    throw new InputError(`${what} in ${describeSource(source)} ${reason}. ${MEND}`);
  };
  const text = readContent(source, what, (value) => value.trimStart().startsWith('{'));
  let auths: unknown;
  try {
    auths = (JSON.parse(text) as { auths?: unknown } | null)?.auths;
  } catch {
    refuse('is not valid JSON, which has no comments, last commas or Markdown fences');
  }
  const logins = (Object.entries(auths ?? {}) as [string, Login | null][]).flatMap(([registry, login]) =>
    login && SECRETS.some((key) => typeof login[key] === 'string' && login[key])
      ? [[registry, login] as const]
      : [],
  );
  if (logins.length === 0) refuse('holds no login');
  for (const [, login] of logins) holdLogin(login);
  return Object.fromEntries(logins);
}

function holdLogin(login: Login): void {
  for (const key of SECRETS) if (typeof login[key] === 'string') holdSecret(login[key]);
  if (typeof login.auth === 'string')
    holdSecret(
      Buffer.from(login.auth, 'base64')
        .toString()
        .replace(/^[^:]*:/, ''),
    );
}

/** For a registry that is in several, the last one counts. */
export function mergePullSecrets(sources: readonly Source[], what = 'A pull secret'): string {
  const logins = sources.flatMap((source) => Object.entries(readLogins(source, what)));
  return JSON.stringify({ auths: Object.fromEntries(logins) });
}
