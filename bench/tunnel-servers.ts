/** What the tunnel's benchmark talks to. */
import { connect, type Server, type Socket } from 'node:net';
import { Readable } from 'node:stream';
import { listen } from '../sandbox/loopback/sshd';

type Listening = Promise<{ server: Server; port: number }>;

/** Sends `bytes` to whoever connects. */
export function source(bytes: number): Listening {
  const block = Buffer.alloc(Math.min(bytes, 2 ** 20));
  return listen((socket) => {
    socket.on('error', () => socket.destroy()).resume();
    Readable.from(Array<Buffer>(bytes / block.length).fill(block)).pipe(socket);
  });
}

/** Passes connections on to `port`, adding `roundTripMs` to each exchange. SSH's windows bound what it holds. */
export function slowLink(port: number, roundTripMs: number): Listening {
  const carry = (from: Socket, to: Socket): void => {
    from.on('data', (chunk) => setTimeout(() => to.write(chunk), roundTripMs / 2));
    from.on('close', () => setTimeout(() => to.end(), roundTripMs / 2));
    from.on('error', () => to.destroy()).setNoDelay();
  };
  return listen((near) => {
    const far = connect(port, '127.0.0.1');
    carry(near, far);
    carry(far, near);
  });
}
