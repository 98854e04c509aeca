/** The two calls to Systems Manager that a session takes. */
import type { SSM } from '@aws-sdk/client-ssm';
import { messageOf } from '../../../base/errors';
import { holdSecret } from '../../../base/secrets';
import type { AwsAccess } from '../../../model/stored/aws-access';
import { withAws } from '../../aws/client';
import { SshError, type SshFailure } from '../errors';
import type { SessionTarget } from '../target';

/** AWS starts only a few sessions a second, and a large lab asks for all of its own at once. */
const ATTEMPTS = 7;
const TERMINATE_TIMEOUT_MS = 5000;
const NO_AGENT = ['TargetNotConnected', 'InvalidTarget', 'InvalidInstanceId'];

/** The call of StartSession, both halves of which the plugin wants. */
export interface StartedSession {
  readonly request: object;
  readonly response: Record<'SessionId' | 'TokenValue' | 'StreamUrl', string>;
}

export async function startSession(target: SessionTarget, signal: AbortSignal): Promise<StartedSession> {
  const { name, port, session } = target;
  const request = {
    Target: session.instanceId,
    DocumentName: 'AWS-StartSSHSession',
    Parameters: { portNumber: [String(port)] },
  };
  try {
    const { SessionId, TokenValue, StreamUrl } = await call(session, (ssm) =>
      ssm.startSession(request, { abortSignal: signal }),
    );
    if (!SessionId || !TokenValue || !StreamUrl) throw new Error('its answer names no session');
    holdSecret(TokenValue);
    return { request, response: { SessionId, TokenValue, StreamUrl } };
  } catch (error) {
    if (signal.aborted) throw new SshError(name, 'timeout', 'Session Manager does not answer');
    throw new SshError(name, failureOf(error), `Session Manager: ${messageOf(error).replace(/\.$/, '')}`);
  }
}

/** Never fails: the work is done by now, and AWS ends an idle session by itself. */
export async function terminateSession({ name, session }: SessionTarget, id: string): Promise<void> {
  const abortSignal = AbortSignal.timeout(TERMINATE_TIMEOUT_MS);
  await call(session, (ssm) => ssm.terminateSession({ SessionId: id }, { abortSignal })).catch(
    (error: unknown) =>
      console.error(`Warning: ${name}: session ${id} is left to time out: ${messageOf(error)}`),
  );
}

function call<T>(access: AwsAccess, work: (ssm: SSM) => Promise<T>): Promise<T> {
  return withAws('ssm', { ...access, maxAttempts: ATTEMPTS }, work);
}

function failureOf(error: unknown): SshFailure {
  const { name, syscall, $fault } = error as { name: string; syscall?: string; $fault?: string };
  if (NO_AGENT.includes(name)) return 'no agent';
  if (/Throttl/.test(name) || $fault === 'server') return 'dropped';
  return syscall !== undefined || name === 'TimeoutError' ? 'unreachable' : 'no session';
}
