// The inputs of the two credential types.
import { isObject } from '../../lib/base/records';
import { type Fields, invalid, Refusal } from './replies';

const ENCRYPTED = '$encrypted$';

type Input = 'text' | 'secret' | 'boolean';

const INPUTS: Readonly<Record<string, Readonly<Record<string, Input>>>> = {
  ssh: {
    username: 'text',
    password: 'secret',
    ssh_key_data: 'secret',
    ssh_public_key_data: 'secret',
    ssh_key_unlock: 'secret',
    become_method: 'text',
    become_username: 'text',
    become_password: 'secret',
  },
  kubernetes_bearer_token: {
    host: 'text',
    bearer_token: 'secret',
    verify_ssl: 'boolean',
    ssl_ca_cert: 'secret',
  },
};

/** AWX misses these only when a job starts. The stand-in says so at once. */
const REQUIRED: Readonly<Record<string, readonly string[]>> = {
  kubernetes_bearer_token: ['host', 'bearer_token'],
};

const PRIVATE_KEY =
  /^-----BEGIN ((?:[A-Z]+ )?PRIVATE KEY)-----\r?\n(?:[\w-]+: .*\r?\n)*[A-Za-z0-9+/=\s]+-----END \1-----$/;

const badInput = (input: string, reason: string): Refusal =>
  new Refusal(400, { inputs: { [input]: [reason] } });

/** The inputs to store. They replace `stored` whole, except that `$encrypted$` keeps a secret. */
export function checkInputs(kind: string, given: unknown, stored?: Fields): Fields {
  if (!isObject(given)) throw invalid('inputs', `${JSON.stringify(given)} is not of type 'object'`);
  const inputs = { ...given };
  for (const [name, value] of Object.entries(given)) {
    const input = INPUTS[kind]?.[name];
    if (!input) throw invalid('inputs', `Additional properties are not allowed ('${name}' was unexpected)`);
    const type = input === 'boolean' ? 'boolean' : 'string';
    if (typeof value !== type) throw badInput(name, `${JSON.stringify(value)} is not of type '${type}'`);
    if (input !== 'secret' || value !== ENCRYPTED) continue;
    if (!stored) throw invalid('inputs', `${ENCRYPTED} is reserved, and cannot be used for ${name}.`);
    inputs[name] = stored[name];
  }
  const missing = REQUIRED[kind]?.find((name) => !inputs[name]);
  if (missing) throw badInput(missing, 'This input is required.');
  checkKey(inputs);
  return inputs;
}

function checkKey({ ssh_key_data: key, ssh_key_unlock: passphrase }: Fields): void {
  if (typeof key !== 'string' || !key) return;
  // Like AWX, this quotes what it was given.
  if (!PRIVATE_KEY.test(key.trim())) throw badInput('ssh_key_data', `Invalid key: ${key.slice(0, 100)}...`);
  if (/BEGIN ENCRYPTED|Proc-Type: 4,ENCRYPTED/.test(key) && !passphrase) {
    throw badInput('ssh_key_unlock', 'An encrypted key needs this.');
  }
}

export function hideSecrets(kind: string, inputs: Fields): Fields {
  return Object.fromEntries(
    Object.entries(inputs).map(([name, value]) => [
      name,
      INPUTS[kind]?.[name] === 'secret' && value ? ENCRYPTED : value,
    ]),
  );
}
