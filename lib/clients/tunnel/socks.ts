import type { Socket } from 'node:net';
import type { Endpoint } from '../../model/settings/types';
import { SshError, type SshFailure } from '../ssh/errors';
import { type DialEndpoint, hangUp, relay } from './relay';
import { parse, REPLY, reply, type ReplyCode, type Version } from './socks-protocol';

const HANDSHAKE_MS = 10_000;
const REPLY_FOR: Partial<Record<SshFailure, ReplyCode>> = {
  refused: REPLY.refused,
  timeout: REPLY.hostUnreachable,
  unreachable: REPLY.hostUnreachable,
  'unknown name': REPLY.hostUnreachable,
  'forwarding denied': REPLY.notAllowed,
};

/** Serves one SOCKS client. It hears of success only once the target has answered. */
export function serveSocks(client: Socket, dial: DialEndpoint, handshakeMs = HANDSHAKE_MS): void {
  let bytes = Buffer.alloc(0);
  let greeted = false;
  const giveUp = (): void => void client.destroy();
  const deadline = setTimeout(giveUp, handshakeMs);

  const onData = (chunk: Buffer): void => {
    bytes = Buffer.concat([bytes, chunk]);
    let step = parse(bytes, greeted);
    if (step.kind === 'greeting') {
      client.write(step.answer);
      [bytes, greeted] = [bytes.subarray(step.length), true];
      step = parse(bytes, greeted);
    }
    if (step.kind !== 'refuse' && step.kind !== 'connect') return;
    clearTimeout(deadline);
    client.pause().off('data', onData).off('end', giveUp);
    if (step.kind === 'refuse') return hangUp(client, step.answer);
    // What came right behind the request is the start of the stream.
    client.unshift(bytes.subarray(step.length));
    bytes = Buffer.alloc(0);
    connect(client, dial, step.version, step.to);
  };
  client.on('data', onData).on('end', giveUp);
  client.on('close', () => clearTimeout(deadline));
}

function connect(client: Socket, dial: DialEndpoint, version: Version, to: Endpoint): void {
  dial(to).then(
    (target) => {
      client.write(reply(version, REPLY.succeeded));
      relay(client, target);
    },
    (error: unknown) => {
      const code = error instanceof SshError ? REPLY_FOR[error.failure] : undefined;
      hangUp(client, reply(version, code ?? REPLY.generalFailure));
    },
  );
}
