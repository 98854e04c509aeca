/** A stand-in for Session Manager. Its API is AWS's. Its data channel is plain bytes after an HTTP upgrade. */
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import type { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import * as z from 'zod';
import { messageOf } from '../../lib/base/errors';

export interface Agents {
  /** Nothing, if the instance's agent is connected. */
  whyNotConnected(region: string, instanceId: string): Promise<string | undefined>;
  /** A connection to a port on the instance's own loopback. */
  connect(instanceId: string, port: number): Promise<Duplex>;
}

export interface Call {
  readonly key: string;
  readonly region: string;
  readonly service: 'ssm' | 'ssmmessages';
  readonly operation: string;
  readonly body: string;
}

export interface SsmOptions {
  readonly address: string;
  readonly port: number;
  readonly agents: Agents;
  /** Why IAM denies a call, or nothing. Signatures are not checked. */
  readonly denialOf: (call: Call) => Promise<string | undefined>;
}

export interface Session {
  readonly instanceId: string;
  readonly port: number;
  readonly token: string;
  /** Set once the token is spent. */
  channel?: Duplex;
}

const START = z.strictObject({
  Target: z.string().regex(/^i-[0-9a-f]{8,17}$/),
  DocumentName: z.literal('AWS-StartSSHSession'),
  Parameters: z.strictObject({ portNumber: z.tuple([z.string().regex(/^[1-9]\d{0,4}$/)]) }).optional(),
  Reason: z.string().optional(),
});
const TERMINATE = z.strictObject({ SessionId: z.string().min(1) });

class Refusal extends Error {
  constructor(
    readonly type: string,
    message: string,
  ) {
    super(message);
  }
}

export class SessionManager {
  /** Those that are not terminated, by id. */
  readonly sessions = new Map<string, Session>();
  readonly server: Server = createServer((request, response) => {
    const reply = (status: number, body: object): void =>
      void response
        .writeHead(status, { 'content-type': 'application/x-amz-json-1.1' })
        .end(JSON.stringify(body));
    this.answer(request).then(
      (body) => reply(200, body),
      (error: unknown) => {
        const [status, type] = error instanceof Refusal ? [400, error.type] : [500, 'InternalServerError'];
        reply(status, { __type: type, message: messageOf(error) });
      },
    );
  }).on('upgrade', (request: IncomingMessage, channel: Duplex) => void this.attach(request, channel));

  constructor(private readonly options: SsmOptions) {}

  async start(): Promise<this> {
    await once(this.server.listen(this.options.port, this.options.address), 'listening');
    return this;
  }

  private async answer(request: IncomingMessage): Promise<object> {
    const { authorization = '', host, 'x-amz-target': action } = request.headers;
    const body = await text(request);
    const [, key = '', region = ''] = /Credential=([^/]+)\/\d{8}\/([\w-]+)\/ssm\//.exec(authorization) ?? [];
    const operation = String(action).replace('AmazonSSM.', '');
    const denial = await this.options.denialOf({ key, region, service: 'ssm', operation, body });
    if (denial) throw new Refusal('AccessDeniedException', denial);
    if (action === 'AmazonSSM.TerminateSession') {
      const { SessionId } = parse(TERMINATE, body);
      this.sessions.get(SessionId)?.channel?.destroy();
      this.sessions.delete(SessionId);
      return { SessionId };
    }
    if (action !== 'AmazonSSM.StartSession')
      throw new Refusal('UnknownOperationException', `The stand-in has no ${String(action)}.`);

    const { Target, Parameters } = parse(START, body);
    // AWS gives the caller no reason.
    if ((await this.options.agents.whyNotConnected(region, Target)) !== undefined)
      throw new Refusal('TargetNotConnected', `${Target} is not connected.`);
    const [id, token] = [`${key}-${randomBytes(9).toString('hex')}`, randomBytes(48).toString('base64')];
    this.sessions.set(id, { instanceId: Target, port: Number(Parameters?.portNumber[0] ?? 22), token });
    return { SessionId: id, TokenValue: token, StreamUrl: `ws://${host}/v1/data-channel/${id}` };
  }

  private async attach({ url = '', headers }: IncomingMessage, channel: Duplex): Promise<void> {
    channel.on('error', () => channel.destroy());
    const refuse = (status: string, why: string): void =>
      void channel.resume().end(`HTTP/1.1 ${status}\r\n\r\n${why}`);
    const session = this.sessions.get(url.replace('/v1/data-channel/', ''));
    if (!session || session.channel || headers['x-token'] !== session.token)
      return refuse('403 Forbidden', 'the token is wrong, spent or of no session');
    session.channel = channel;
    if (headers['x-target'] !== session.instanceId)
      return refuse('403 Forbidden', "the target is not the session's");
    try {
      const call = { key: String(headers['x-access-key']), region: String(headers['x-region']), body: '{}' };
      const denial = await this.options.denialOf({
        ...call,
        service: 'ssmmessages',
        operation: 'OpenDataChannel',
      });
      if (denial) return refuse('403 Forbidden', denial);
      const inside = await this.options.agents.connect(session.instanceId, session.port);
      inside.on('error', () => channel.destroy());
      if (channel.destroyed) return void inside.destroy();
      channel.on('close', () => inside.destroy());
      channel.write('HTTP/1.1 101 Switching Protocols\r\n\r\n');
      channel.pipe(inside).pipe(channel);
    } catch (error) {
      refuse('502 Bad Gateway', messageOf(error));
    }
  }
}

function parse<T>(schema: z.ZodType<T>, body: string): T {
  try {
    return schema.parse(JSON.parse(body));
  } catch (error) {
    throw new Refusal(
      'ValidationException',
      error instanceof z.ZodError ? z.prettifyError(error) : 'Not JSON.',
    );
  }
}
