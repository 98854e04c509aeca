import { existsSync } from 'node:fs';
import { InputError } from '../../base/errors';
import { LockedKeyError, MissingPassphraseError, unlockKey } from '../ssh/private-key';
import type { SshTarget } from '../ssh/target';
import { inSshFolder, readFile } from './files';
import type { Warn } from './types';

export interface KeySource {
  /** Names the key in messages. */
  readonly what: string;
  readonly read: () => string;
  readonly file?: string;
}

export interface LoginRequest {
  readonly host: string;
  /** @default the files that OpenSSH tries */
  readonly keys?: readonly KeySource[];
  readonly agent?: string;
  /** Whether the agent is wanted only for those of `keys` that stay locked. */
  readonly onlyTheseKeys: boolean;
  /** A passphrase meant for this host alone, and the variable that holds it. */
  readonly passphrase?: { readonly variable: string; readonly value?: string };
  /** What to say first when there is no way to log in. */
  readonly unusable?: readonly string[];
}

const PASSPHRASE_VARIABLE = 'HOPLAB_KEY_PASSPHRASE';
const DEFAULT_KEYS = ['id_rsa', 'id_ecdsa', 'id_ecdsa_sk', 'id_ed25519', 'id_ed25519_sk'];

export const keyFile = (file: string, what: string): KeySource => ({
  file,
  what,
  read: () => readFile(file, what),
});

/** Finds what each hop of one chain logs in with. */
export class Keyring {
  /** Unlocking is slow by design, and hops often share a key. */
  private readonly unlocked = new Map<string, string>();

  constructor(private readonly warn: Warn) {}

  loginFor(request: LoginRequest): Pick<SshTarget, 'privateKeys' | 'agent'> {
    const agent = request.agent && existsSync(request.agent) ? request.agent : undefined;
    const privateKeys: string[] = [];
    const problems = [...(request.unusable ?? [])];
    let leftToAgent = false;
    for (const key of request.keys ?? defaultKeys()) {
      if (key.file && existsSync(`${key.file}-cert.pub`)) {
        problems.push(`${key.file}-cert.pub is not offered: hoplab cannot log in with SSH certificates.`);
      }
      try {
        privateKeys.push(this.unlock(key, request.passphrase?.value || process.env[PASSPHRASE_VARIABLE]));
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        // A passphrase given for this very key is meant to work, agent or not.
        if (agent && error instanceof LockedKeyError && !request.passphrase?.value) leftToAgent = true;
        else problems.push(describe(error, request.passphrase?.variable ?? PASSPHRASE_VARIABLE));
      }
    }

    const usesAgent = agent !== undefined && (leftToAgent || !request.onlyTheseKeys);
    if (privateKeys.length === 0 && !usesAgent) {
      throw new InputError(
        problems.join('\n') ||
          `There is no key to log in to ${request.host} with. Name a key file for it, or start an ssh-agent.`,
      );
    }
    problems.forEach((problem) => this.warn(problem));
    return usesAgent ? { privateKeys, agent } : { privateKeys };
  }

  private unlock({ read, what }: KeySource, passphrase: string | undefined): string {
    const text = read();
    const key = this.unlocked.get(text) ?? unlockKey(text, passphrase, what);
    this.unlocked.set(text, key);
    return key;
  }
}

function defaultKeys(): KeySource[] {
  return DEFAULT_KEYS.map(inSshFolder)
    .filter((file) => existsSync(file))
    .map((file) => keyFile(file, `The key ${file}`));
}

function describe(error: InputError, variable: string): string {
  return error instanceof MissingPassphraseError
    ? `${error.message} Set ${variable}, or add the key to an ssh-agent.`
    : error.message;
}
