/**
 * A release's state is kept with a placeholder for each secret, and a test fills in fresh ones. To add a release,
 * deploy its file in the sandbox and run: npx tsx __tests__/releases/frozen-state.ts <state folder> <release>
 */
import { createHash, generateKeyPairSync, randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parsePrivateKey } from 'sshpk';

export const LAB = 'old';
const PARTS = ['lab', 'cluster'];
const KEY_FORMS = ['private_key_openssh', 'private_key_pem', 'private_key_pem_pkcs8', 'public_key_openssh'];

const sha256 = (text) => createHash('sha256').update(text).digest('hex');
const frozenFile = (release, part) => join(__dirname, release, `${part}-state.json`);
/** State is JSON that holds JSON, so a value stands in it at several depths of quoting. */
const quoted = (text, depth) => (depth === 0 ? text : quoted(JSON.stringify(text).slice(1, -1), depth - 1));

/** Each value that is a secret or follows from one, by the name of its placeholder. */
function secretsIn({ resources }) {
  return resources.flatMap(({ type, name, instances }) =>
    instances.flatMap(({ index_key, attributes }) => {
      const pick = (object, keys) => keys.map((key) => [`${name} ${index_key} ${key}`, object[key].trim()]);
      if (type === 'tls_private_key') return pick(attributes, KEY_FORMS);
      if (type === 'random_password') return pick(attributes, ['result', 'bcrypt_hash']);
      if (name === 'tokens') return pick(attributes.data, ['token']);
      if (name === 'certificate_seeds') return pick(attributes.triggers_replace.value, ['content']);
      if (name !== 'pfx') return [];
      const sealed = Object.keys(attributes.result).filter((key) => key.endsWith('sealed'));
      return [...pick(attributes.query, ['seal_key']), ...pick(attributes.result, sealed)];
    }),
  );
}

function freeze(folder, release) {
  const texts = PARTS.map((part) => readFileSync(join(folder, `${LAB}_${part}.tfstate`), 'utf8'));
  const secrets = texts.flatMap((text) => secretsIn(JSON.parse(text)));
  PARTS.forEach((part, index) => {
    let text = texts[index];
    for (const [name, value] of secrets)
      for (const depth of [1, 2, 3]) text = text.replaceAll(quoted(value, depth), `<<${name} ${depth}>>`);
    if (text.includes('PRIVATE KEY')) throw new Error(`A key is left in the ${part} stack's state.`);
    writeFileSync(frozenFile(release, part), text);
  });
}

function newKey(block) {
  const { privateKey } =
    block === 'tentacle_keys'
      ? generateKeyPairSync('rsa', { modulusLength: 2048 })
      : generateKeyPairSync('ed25519');
  const pkcs8 = privateKey.export({ type: 'pkcs8', format: 'pem' });
  const key = Object.assign(parsePrivateKey(pkcs8), { comment: '' });
  return {
    private_key_openssh: key.toString('openssh'),
    private_key_pem: block === 'tentacle_keys' ? privateKey.export({ type: 'pkcs1', format: 'pem' }) : pkcs8,
    private_key_pem_pkcs8: pkcs8,
    public_key_openssh: key.toPublic().toString('ssh'),
  };
}

/** Writes a release's state into a state folder with fresh secrets, and returns it by stack. */
export function thaw(release, folder) {
  const made = new Map();
  const once = (name, make) => made.get(name) ?? made.set(name, make()).get(name);
  const valueOf = (block, id, field) => {
    if (KEY_FORMS.includes(field)) return once(`${block} ${id}`, () => newKey(block))[field].trim();
    if (field !== 'content') return once(`${block} ${id} ${field}`, () => randomBytes(16).toString('hex'));
    // As that release worked it out. Another value would give the Tentacle a new certificate.
    const fqdn = `${id.split('/').reverse().join('.')}.${LAB}.lab.internal`;
    const key = `${valueOf('tentacle_keys', id, 'private_key_pem')}\n`;
    return sha256(JSON.stringify([fqdn, { days: '3650' }, key]));
  };
  mkdirSync(folder, { recursive: true });
  return Object.fromEntries(
    PARTS.map((part) => {
      const text = readFileSync(frozenFile(release, part), 'utf8').replace(
        /<<(\S+) (\S+) (\S+) (\d)>>/g,
        (_, block, id, field, depth) => quoted(valueOf(block, id, field), Number(depth)),
      );
      writeFileSync(join(folder, `${LAB}_${part}.tfstate`), text);
      return [part, JSON.parse(text)];
    }),
  );
}

if (require.main === module) freeze(process.argv[2], process.argv[3]);
