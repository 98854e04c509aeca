import type { Duplex } from 'node:stream';
import type { AnyAuthMethod, Client, ServerHostKeyAlgorithm } from 'ssh2';
import { type RoundTrip, startDeadline } from './deadline';
import { SshError, type SshFailure } from './errors';
import { fingerprint, keyBlob, keyLine, keyType } from './keys';
import type { SshTarget } from './target';

export const LOGIN_TIMEOUT_MS = 30_000;
/** The greeting, the key exchange and a few keys. */
const LOGIN_ROUND_TRIPS = 10;
const NO_MATCH = 'Handshake failed: no matching ';
const HOST_KEY_ALGORITHMS: readonly ServerHostKeyAlgorithm[] = [
  'ssh-ed25519',
  'ecdsa-sha2-nistp256',
  'ecdsa-sha2-nistp384',
  'ecdsa-sha2-nistp521',
  'rsa-sha2-512',
  'rsa-sha2-256',
  'ssh-rsa',
];

/** Checks the host's key, and then offers ours. `carrier` is the link that `socket` runs over, if any. */
export async function logIn(target: SshTarget, socket: Duplex, carrier?: RoundTrip): Promise<Client> {
  // Synthesis and several commands import this file, and never log in.
  const { Client } = await import('ssh2');
  const { name, user: username, privateKeys, agent } = target;
  const pinned = target.hostKeys.map(keyBlob);
  const methods: AnyAuthMethod[] = [
    ...privateKeys.map((key) => ({ type: 'publickey' as const, username, key })),
    ...(agent ? [{ type: 'agent' as const, username, agent }] : []),
  ];
  let cancelDeadline!: () => void;
  return new Promise<Client>((resolve, reject) => {
    const fail = (failure: SshFailure, detail: string): void => reject(new SshError(name, failure, detail));
    const late = (): void => fail('timeout', 'the port is open, but SSH does not answer');
    cancelDeadline = startDeadline(LOGIN_TIMEOUT_MS, carrier, late, LOGIN_ROUND_TRIPS);
    let agentFault: string | undefined;
    const client = new Client();
    client
      .on('ready', () => resolve(client))
      .on('error', ({ level, message }) => {
        // ssh2 goes on to the next key after this, so it is not yet the outcome.
        if (level === 'agent') agentFault = message;
        else if (level === 'client-authentication') fail('login', whyNoLogin(target, agentFault));
        else if (message.startsWith(NO_MATCH)) fail('algorithms', whyNoHandshake(message));
        else fail('dropped', message);
      })
      .on('end', () => fail('dropped', 'the host hung up before the login'))
      .on('close', () => fail('dropped', 'the host hung up before the login'))
      .connect({
        sock: socket,
        username,
        // Skips the usual attempt with no key, which costs a round trip on every hop.
        authHandler: methods,
        algorithms: { serverHostKey: pinnedFirst(pinned) },
        readyTimeout: 0,
        hostVerifier: (presented: Buffer): boolean => {
          if (pinned.some((key) => key.equals(presented))) return true;
          fail('host key', whyNoTrust(target, presented, pinned));
          return false;
        },
      });
  }).finally(() => cancelDeadline());
}

/** A host with several keys presents the first kind that we ask for. */
function pinnedFirst(pinned: readonly Buffer[]): ServerHostKeyAlgorithm[] {
  const types = new Set(pinned.map(keyType));
  const isPinned = (algorithm: string): number =>
    Number(types.has(algorithm.startsWith('rsa-') ? 'ssh-rsa' : algorithm));
  return HOST_KEY_ALGORITHMS.toSorted((a, b) => isPinned(b) - isPinned(a));
}

function whyNoHandshake(message: string): string {
  const what = message.slice(NO_MATCH.length).replace(/^(C->S|S->C) /, '');
  const advice = what.startsWith('key exchange')
    ? ". hoplab has no post-quantum one: add curve25519-sha256 to KexAlgorithms in that host's sshd_config"
    : '';
  return `it offers no ${what} that hoplab has${advice}`;
}

function whyNoTrust({ trustAdvice }: SshTarget, presented: Buffer, pinned: readonly Buffer[]): string {
  const seen = `it presented ${fingerprint(presented)}`;
  if (pinned.length > 0) return `${seen}, not ${pinned.map(fingerprint).join(' or ')}`;
  const advice = trustAdvice ? `. ${trustAdvice(keyLine(presented))}` : '';
  return `${seen}, and no key is known for it${advice}`;
}

function whyNoLogin({ user, privateKeys, agent }: SshTarget, agentFault: string | undefined): string {
  const agentNote = agentFault && `the ssh-agent at ${agent} failed (${agentFault})`;
  if (privateKeys.length > 0)
    return `the key for ${user} was not accepted${agentNote ? `, and ${agentNote}` : ''}`;
  if (agentNote) return `there is no key file for ${user}, and ${agentNote}`;
  return agent
    ? `no key in the ssh-agent was accepted for ${user}; ssh-add -l lists them`
    : `there is no key for ${user} and no ssh-agent. Name a key file, or set SSH_AUTH_SOCK`;
}
