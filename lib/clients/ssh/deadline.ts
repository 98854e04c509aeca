/*
 * On a slow link, an answer waits behind all the data that was sent before it, so the clock alone cannot tell a
 * busy link from a silent host. These timers therefore stop now and then until a round trip has been made.
 */
import type { Readable } from 'node:stream';

/** Resolves once all that is queued on a link in either direction has arrived, or once the link is lost. */
export type RoundTrip = () => Promise<void>;

const KEEPALIVE_MS = 15_000;
const SILENT_KEEPALIVES = 3;

/**
 * Calls `onExpiry` once `ms` have passed and the link has made `roundTrips` round trips, which should be as many as
 * the work needs. A direct connection has no `roundTrip`. Returns the way to cancel it.
 */
export function startDeadline(
  ms: number,
  roundTrip: RoundTrip | undefined,
  onExpiry: () => void,
  roundTrips = 2,
): () => void {
  let left = roundTrips;
  return repeat(ms / roundTrips, roundTrip, () => {
    if (--left === 0) onExpiry();
    return left > 0;
  });
}

/** Calls `onSilence` once no byte has come from `socket` for 45 to 60 s. `carrier` is the link that it runs over. */
export function startKeepalive(
  socket: Readable,
  ping: RoundTrip,
  carrier: RoundTrip | undefined,
  onSilence: () => void,
): () => void {
  let silent = 0;
  let wasHeard = true;
  socket.on('data', () => (wasHeard = true));
  return repeat(KEEPALIVE_MS, carrier, () => {
    silent = wasHeard ? 0 : silent + 1;
    wasHeard = false;
    // It is sent even while data arrives, because sshd wants signs of life too.
    if (silent < SILENT_KEEPALIVES) void ping();
    else onSilence();
    return silent < SILENT_KEEPALIVES;
  });
}

/** Waits for `ms` and then for a round trip, again and again while `step` returns true. */
function repeat(ms: number, roundTrip: RoundTrip | undefined, step: () => boolean): () => void {
  let isCancelled = false;
  const next = async (): Promise<void> => {
    await roundTrip?.();
    if (!isCancelled && step()) timer = setTimeout(() => void next(), ms);
  };
  let timer = setTimeout(() => void next(), ms);
  return () => {
    isCancelled = true;
    clearTimeout(timer);
  };
}
