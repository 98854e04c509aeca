import { HoplabError } from '../../base/errors';

export type SshFailure =
  | 'timeout'
  | 'refused'
  | 'unreachable'
  | 'unknown name'
  | 'dropped'
  | 'algorithms'
  | 'host key'
  | 'login'
  | 'forwarding denied'
  // These three are Session Manager's.
  | 'no plugin'
  | 'no session'
  | 'no agent';

/** Says which host failed and how, for people in `message` and for programs in `failure`. */
export class SshError extends HoplabError {
  constructor(
    readonly host: string,
    readonly failure: SshFailure,
    readonly detail: string,
  ) {
    super(`${host}: ${failure}: ${detail}`);
  }
}

export function withPort(address: string, port: number): string {
  return `${address.includes(':') ? `[${address}]` : address}:${port}`;
}

/** OpenSSH reports why a forward failed in the words of strerror, and Node in errno's names. */
export function connectFailure(reason: string): SshFailure {
  if (/refused/i.test(reason)) return 'refused';
  if (/timed? ?out/i.test(reason)) return 'timeout';
  if (/unreach|no route/i.test(reason)) return 'unreachable';
  if (/name|hostname|ENOTFOUND|EAI_AGAIN/i.test(reason)) return 'unknown name';
  return 'dropped';
}
