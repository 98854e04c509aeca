import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { INTERNET } from '../addresses';
import type { Zone } from '../aws/cloud';
import { answer } from './dns';

/** Serves the public names to all, and to each source address the private zones that `zonesFor` gives. */
export async function startNameServer(zonesFor: (source: string) => readonly Zone[]): Promise<void> {
  const socket = createSocket('udp4', (query, sender) => {
    const reply = answer(query, zonesFor(sender.address));
    // Sending fails if the asker's VPC has just gone, and then nobody is waiting.
    if (reply && sender.port > 0) socket.send(reply, sender.port, sender.address, () => undefined);
  });
  await once(socket.bind(53, INTERNET.dns), 'listening');
}
