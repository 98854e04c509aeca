import { setMaxListeners } from 'node:events';
import type { Socket } from 'node:net';
import { HoplabError, messageOf } from '../../base/errors';
import type { Log } from '../../base/log';
import { Chain } from '../ssh/chain';
import { formatAddress, type ListenAddress } from './addresses';
import { Uploads } from './drain';
import { type Listener, listenOn } from './listener';
import { cutOff, type DialEndpoint, relay } from './relay';
import { serveSocks } from './socks';
import type { TunnelSpec } from './types';

export interface OpenTunnel {
  readonly socks: ListenAddress;
  /** One line that says what listens where. */
  readonly summary: string;
  /** Takes no more clients, and delivers what they have already sent. Throws if some of it may be lost. */
  drain(): Promise<void>;
}

/** Opens a tunnel that lasts until `stop`, which also tidies up after a failure to open it. */
export async function openTunnel(spec: TunnelSpec, stop: AbortSignal, log: Log): Promise<OpenTunnel> {
  setMaxListeners(0, stop);
  const chain = Chain.of(spec.hops, {
    onFault: (error) => log(`Reconnecting: ${spec.explain(error)}`),
    onMended: () => log('Reconnected.'),
  });
  const closeOnStop = <T extends Chain | Listener>(part: T): T => {
    if (stop.aborted) void part.close();
    else stop.addEventListener('abort', () => void part.close());
    return part;
  };
  const uploads = new Uploads();
  const dialFor =
    (client: Socket): DialEndpoint =>
    (to) => {
      // A reply code says little, and a forward has none, so the reason goes to the log.
      const dialled = chain.dial(to).catch((error: unknown) => {
        if (!stop.aborted) log(`Cannot reach ${formatAddress(to)}: ${messageOf(error)}`);
        throw error;
      });
      uploads.add(client, to, dialled);
      return dialled;
    };
  const listeners: Listener[] = [];
  const listen = async (address: ListenAddress, serve: (client: Socket) => void): Promise<ListenAddress> => {
    const listener = closeOnStop(await listenOn(address, serve));
    listeners.push(listener);
    return listener.address;
  };

  // Listening comes first, so that a port in use costs no login.
  const socks = await listen(spec.socks, (client) => serveSocks(client, dialFor(client)));
  const parts = [`SOCKS on ${formatAddress(socks)}`];
  for (const { from, to } of spec.forwards) {
    const address = await listen(from, (client) => {
      dialFor(client)(to).then(
        (target) => relay(client, target),
        () => cutOff(client),
      );
    });
    parts.push(`${formatAddress(address)} to ${formatAddress(to)}`);
  }
  const names = spec.hops.map(({ name }) => name);
  await closeOnStop(chain)
    .keepOpen(names.at(-1) ?? '')
    .catch((error: unknown) => {
      throw new HoplabError(`Cannot open the chain: ${spec.explain(error)}`);
    });
  return {
    socks,
    summary: `Ready: ${parts.join(', ')}, through ${names.join(' > ')}`,
    drain: async () => {
      await Promise.all(listeners.map((listener) => listener.stopAccepting()));
      await uploads.drain();
    },
  };
}
