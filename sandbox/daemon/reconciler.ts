import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../lib/errors';
import type { Cloud, Zone } from '../aws/cloud';
import { CloudReader } from '../aws/cloud-reader';
import type { DaemonSettings, InstanceStatus } from '../state';
import { Guest } from './guest';
import { Router } from './router';

const POLL_MS = 500;

/** Waits for all, also after a failure, so that the next round never overlaps this one. */
async function settle(tasks: Promise<void>[]): Promise<void> {
  for (const result of await Promise.allSettled(tasks)) if (result.status === 'rejected') throw result.reason;
}

/** Keeps routers and guests in line with what the AWS API says. */
export class Reconciler {
  /** Why the last round failed. */
  error?: string;
  private readonly reader = new CloudReader();
  private readonly routers = new Map<string, Router>();
  private readonly guests = new Map<string, Guest>();
  private routersMade = 0;
  private cloud: Cloud = { instances: [], vpcs: [] };
  private lastRound: Promise<void> = Promise.resolve();

  constructor(private readonly settings: DaemonSettings) {}

  /** Runs a round that begins after this call, and so sees every change made before it. */
  sync(): Promise<void> {
    this.lastRound = this.lastRound.then(async () => {
      try {
        // A resource can vanish between two calls of one reading.
        await this.apply(await this.reader.read().catch(() => this.reader.read()));
        this.error = undefined;
      } catch (error) {
        if (this.error !== messageOf(error)) console.error(error);
        this.error = messageOf(error);
      }
    });
    return this.lastRound;
  }

  async poll(): Promise<never> {
    for (;;) {
      const started = Date.now();
      await this.sync();
      // During a large apply, leave most of the API's time to Terraform.
      await sleep(Math.min(Math.max(POLL_MS, 2 * (Date.now() - started)), 4 * POLL_MS));
    }
  }

  zonesFor(source: string): readonly Zone[] {
    return [...this.routers.values()].find((router) => router.uplinkAddress === source)?.vpc.zones ?? [];
  }

  instances(): InstanceStatus[] {
    return this.cloud.instances.map(({ id, name, privateAddress, publicAddress, state }) => {
      const guest = this.guests.get(id);
      const reason = guest ? guest.whyNotBooted() : 'it is being removed';
      return { id, name, privateAddress, publicAddress, state, booted: reason === undefined, reason };
    });
  }

  private async apply(cloud: Cloud): Promise<void> {
    await this.removeWhatIsGone(cloud);
    for (const vpc of cloud.vpcs) {
      let router = this.routers.get(vpc.id);
      if (!router) {
        router = new Router(vpc, ++this.routersMade);
        await router.create();
        this.routers.set(vpc.id, router);
      }
      const instances = cloud.instances.filter((instance) => instance.vpcId === vpc.id);
      const running = instances.filter((instance) => instance.state === 'running');
      await router.update(vpc, running);
      await settle(instances.map((instance) => this.guestFor(instance.id, router).follow(instance)));
    }
    this.cloud = cloud;
  }

  private guestFor(id: string, router: Router): Guest {
    const guest = this.guests.get(id) ?? new Guest(id, router, this.settings);
    this.guests.set(id, guest);
    return guest;
  }

  private async removeWhatIsGone(cloud: Cloud): Promise<void> {
    const removeAbsent = (
      made: Map<string, Guest | Router>,
      wanted: readonly { id: string }[],
    ): Promise<void> =>
      settle(
        [...made].map(async ([id, thing]) => {
          if (wanted.some((each) => each.id === id)) return;
          await thing.remove();
          made.delete(id);
        }),
      );
    await removeAbsent(this.guests, cloud.instances);
    await removeAbsent(this.routers, cloud.vpcs);
  }
}
