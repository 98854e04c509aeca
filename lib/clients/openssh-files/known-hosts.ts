import { createHmac } from 'node:crypto';
import { existsSync } from 'node:fs';
import { uniq } from 'es-toolkit';
import { InputError } from '../../base/errors';
import { SSH_PORT } from '../../model/plan/ports';
import { keyBlob } from '../ssh/keys';
import type { SshTarget } from '../ssh/target';
import { plainHost } from './addresses';
import { inSshFolder, LONG_FILE_BYTES, readFile } from './files';
import { matchesList } from './patterns';

interface Entry {
  readonly marker?: string;
  readonly key: string;
  readonly where: string;
}

const ENTRY = /^\s*(?:(@\S+)\s+)?([^\s#]\S*)\s+(\S+)\s+(\S+)/;

export const GLOBAL_KNOWN_HOSTS = ['/etc/ssh/ssh_known_hosts', '/etc/ssh/ssh_known_hosts2'];

export const userKnownHosts = (): string[] => ['known_hosts', 'known_hosts2'].map(inSshFolder);

/** The name under which ssh files a host's key. */
export function knownAs(host: string, port: number): string {
  return port === SSH_PORT ? plainHost(host) : `[${plainHost(host)}]:${port}`;
}

/** The keys that `files` trust for a name, less those revoked. A new one belongs in the first file. */
export function trustFor(
  name: string,
  files: readonly string[],
  pinned?: string,
): Pick<SshTarget, 'hostKeys' | 'trustAdvice'> {
  const entries = files.filter((file) => existsSync(file)).flatMap((file) => entriesFor(name, file));
  const revocationOf = (key: string): Entry | undefined =>
    entries.find((entry) => entry.marker === '@revoked' && keyBlob(entry.key).equals(keyBlob(key)));
  const listed = pinned ? [pinned] : entries.filter(({ marker }) => !marker).map(({ key }) => key);
  const hostKeys = uniq(listed).filter((key) => !revocationOf(key));
  if (hostKeys.length > 0) return { hostKeys };

  const authority = entries.find(({ marker }) => marker === '@cert-authority');
  if (authority) {
    throw new InputError(
      `${authority.where}: ${name} is trusted only through @cert-authority, and hoplab cannot check SSH certificates. ` +
        `Add the line "${name} <its public host key>" to ${files[0]}.`,
    );
  }
  return {
    hostKeys,
    trustAdvice: (publicKey) => {
      const revocation = revocationOf(publicKey);
      return revocation
        ? `That key is revoked at ${revocation.where}. The host needs a new one.`
        : `If that is the host's key, add this line to ${files[0]}:\n${name} ${publicKey}`;
    },
  };
}

function entriesFor(name: string, file: string): Entry[] {
  return readFile(file, file, LONG_FILE_BYTES)
    .split('\n')
    .flatMap((line, index) => {
      const [, marker, hosts, type, base64] = ENTRY.exec(line) ?? [];
      if (hosts === undefined || !namesHost(hosts, name)) return [];
      return [{ marker, key: `${type} ${base64}`, where: `${file}:${index + 1}` }];
    });
}

/** ssh files a name as it was typed, so perhaps with a dot at its end. */
function namesHost(hosts: string, name: string): boolean {
  if (!hosts.startsWith('|1|')) {
    const patterns = hosts
      .toLowerCase()
      .replace(/\.(?=,|\]|$)/g, '')
      .split(',');
    return matchesList(name, patterns);
  }
  const [salt = '', hash] = hosts.slice('|1|'.length).split('|');
  return [name, name.replace(/(\]:\d+)?$/, '.$1')].some(
    (spelling) => createHmac('sha1', Buffer.from(salt, 'base64')).update(spelling).digest('base64') === hash,
  );
}
