import { connect, isIP, type Socket } from 'node:net';
import { messageOf } from '../../lib/base/errors';
import { poll } from '../../lib/base/polling';
import { Channel, type Identity, type Peer } from './halibut';
import { byId, type Store, type StoredTarget, type Task } from './store';

const RETRY_MS = 250;

/** Runs health tasks, and holds the connections with Tentacles that they need. */
export class HealthChecker {
  private readonly sockets = new Set<Socket>();
  private readonly pollers = new Map<Channel, Peer>();
  private readonly closing = new AbortController();

  constructor(
    private readonly store: Store,
    private readonly identity: Identity,
    private readonly address: string,
    private readonly timeoutMs: number,
  ) {}

  /** Keeps a polling Tentacle's connection if some machine has its thumbprint. */
  async accept(socket: Socket): Promise<void> {
    const channel = this.open(socket);
    const known = (thumbprint: string): boolean =>
      this.store.machines.some((m) => m.Thumbprint === thumbprint);
    try {
      this.pollers.set(channel, await channel.handshake(this.identity, known));
    } catch {
      socket.destroy();
    }
  }

  async run(task: Task): Promise<void> {
    task.State = 'Executing';
    const results = await Promise.all(task.Arguments.MachineIds.map((id) => this.check(id)));
    const failures = results.filter((failure) => failure !== undefined);
    task.IsCompleted = true;
    task.FinishedSuccessfully = failures.length === 0;
    task.State = task.FinishedSuccessfully ? 'Success' : 'Failed';
    task.ErrorMessage = failures.join('\n');
  }

  close(): void {
    this.closing.abort();
    for (const socket of this.sockets) socket.destroy();
  }

  /** Records the verdict on a machine, and returns it if it is bad. */
  private async check(id: string): Promise<string | undefined> {
    const options = {
      minTimeout: RETRY_MS,
      unref: true,
      shouldRetry: () => true,
      signal: this.closing.signal,
    };
    const failure = await poll(this.timeoutMs, () => this.attempt(id), options).then(
      () => undefined,
      messageOf,
    );
    const machine = this.store.machines.find(({ Id }) => Id === id);
    if (!machine) return `${id} was deleted during the check.`;
    machine.HealthStatus = failure === undefined ? 'Healthy' : 'Unavailable';
    machine.StatusSummary =
      failure === undefined ? 'This machine is healthy.' : `${machine.Name} is unavailable: ${failure}.`;
    return failure === undefined ? undefined : machine.StatusSummary;
  }

  private async attempt(id: string): Promise<void> {
    const { Endpoint } = byId(this.store.machines, id);
    if (Endpoint.CommunicationStyle === 'TentacleActive') await this.askPoller(Endpoint);
    else await this.askListener(Endpoint, Endpoint.ProxyId);
  }

  private async askPoller({ Thumbprint, Uri }: StoredTarget['Endpoint']): Promise<void> {
    for (const [channel, peer] of this.pollers) {
      if (peer.thumbprint === Thumbprint && peer.subscription === Uri) return channel.askHealth();
    }
    throw new Error(`no Tentacle with the thumbprint ${Thumbprint} polls for ${Uri}`);
  }

  private async askListener(
    { Thumbprint, Uri }: StoredTarget['Endpoint'],
    proxyId?: string | null,
  ): Promise<void> {
    const url = new URL(Uri);
    const target = { Host: url.hostname, Port: Number(url.port || 443) };
    const { Host, Port } = proxyId ? byId(this.store.proxies, proxyId) : target;
    // Firewalls on the way must see the server's own address.
    const source = isIP(this.address) ? { localAddress: this.address, family: isIP(this.address) } : {};
    const channel = this.open(connect({ host: Host, port: Port, ...source }));
    try {
      if (proxyId) await channel.tunnel(`${target.Host}:${target.Port}`);
      await channel.handshake(this.identity, (thumbprint) => thumbprint === Thumbprint);
      await channel.askHealth();
    } finally {
      channel.socket.destroy();
    }
  }

  private open(socket: Socket): Channel {
    const channel = new Channel(socket);
    this.sockets.add(socket);
    socket.on('close', () => {
      this.sockets.delete(socket);
      this.pollers.delete(channel);
    });
    return channel;
  }
}
