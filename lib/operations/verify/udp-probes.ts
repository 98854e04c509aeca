/** Nothing answers a datagram for certain, so the target watches for it. */
import { setTimeout as sleep } from 'node:timers/promises';
import { uniq } from 'es-toolkit';
import { HoplabError } from '../../base/errors';
import { groupBy } from '../../base/lists';
import { packageText } from '../../base/package-files';
import { get } from '../../base/records';
import type { SshConnection } from '../../clients/ssh/connection';
import { quote, runAsRoot } from '../../clients/ssh/shell';
import { systemOf } from '../../hosts/systems';
import type { System } from '../../hosts/systems/types';
import type { Manifest } from '../../model/stored/manifest';
import type { Probe } from './rule-probes';

const PAYLOAD = 'hoplab verify';
const WATCH_SECONDS = 180;
const NO_PYTHON = 127;
const IN_FLIGHT_MS = 500;

interface Place {
  readonly address: string;
  readonly port: number;
}

/** Each sends three times, since a datagram may be lost. A write fails where Linux's own firewall drops it, which is an answer. */
const SENDERS: Record<System['language'], (places: readonly Place[]) => string> = {
  bash: (places) =>
    `for pause in 0.3 0.3 0; do for place in ${places.map(({ address, port }) => `${address}/${port}`).join(' ')}; do
{ printf ${quote(PAYLOAD)} || true; } >"/dev/udp/$place" || exit; done; sleep $pause; done`,
  PowerShell: (places) =>
    `$bytes = [Text.Encoding]::ASCII.GetBytes('${PAYLOAD}')
foreach ($pause in 300, 300, 0) { foreach ($place in ${places.map(({ address, port }) => `'${address}/${port}'`).join(', ')}) {
$address, $port = $place.Split('/'); $client = New-Object Net.Sockets.UdpClient
$null = $client.Send($bytes, $bytes.Length, $address, [int] $port); $client.Close() }
Start-Sleep -Milliseconds $pause }`,
};

/** Ends a watch, and gives `<sender> <port>` for each probe that came. */
type Stop = () => Promise<readonly string[]>;

/** Whether a probe arrived, or nothing if its target cannot watch. It throws what went wrong at either end. */
export type Arrived = (probe: Probe) => Promise<boolean | undefined>;

/** Makes all the probes in one round, so that each node watches once and sends once. */
export function sendProbes(
  { plan, instances }: Manifest,
  connect: (host: string) => Promise<SshConnection>,
  probes: readonly Probe[],
): Arrived {
  const addressOf = (id: string): string => get(instances, id).address;
  const systemAt = (id: string): System => systemOf(get(plan.hosts, id));
  const watchable = probes.filter(({ to }) => systemAt(to).language === 'bash');
  // A watch must not run out while another node still boots.
  const booted = Promise.allSettled(uniq(watchable.flatMap(({ from, to }) => [from, to])).map(connect));
  const watches = uniq(watchable.map(({ to }) => to)).map(
    (id) => [id, booted.then(async () => watch(await connect(id)))] as const,
  );
  const watching = Promise.allSettled(watches.map(([, started]) => started));
  const sent = new Map(
    [...groupBy(watchable, ({ from }) => from)].map(([id, own]) => {
      const script = SENDERS[systemAt(id).language](
        own.map(({ to, port }) => ({ address: addressOf(to), port })),
      );
      return [id, watching.then(async () => systemAt(id).runScript(await connect(id), 'send UDP', script))];
    }),
  );
  const landed = Promise.allSettled(sent.values()).then(() => sleep(IN_FLIGHT_MS));
  const seen = new Map(watches.map(([id, started]) => [id, landed.then(async () => (await started)?.())]));
  const ended = Promise.allSettled(seen.values());

  return async ({ from, to, port }) => {
    await ended;
    await sent.get(from);
    return (await seen.get(to))?.includes(`${addressOf(from)} ${port}`);
  };
}

/** Resolves once the host is watching, or with nothing if it has no Python. */
function watch(connection: SshConnection): Promise<Stop | undefined> {
  const { name } = connection.target;
  const program = packageText('lib/operations/verify/udp-watch.py');
  const script = `python3 - ${quote(PAYLOAD)} ${WATCH_SECONDS} <<'WATCH'\n${program}WATCH`;
  return new Promise((resolve, reject) => {
    const onLine = (line: string): void => {
      const port = Number(/^ready (\d+)$/.exec(line)?.[1]);
      if (!port) return;
      resolve(async () => {
        // The watch's own end says more than a failure to reach it.
        await connection.forward({ name, address: '127.0.0.1', port }).then(
          (socket) => socket.destroy(),
          () => undefined,
        );
        return (await output) ?? [];
      });
    };
    const output = runAsRoot(connection, script, { timeoutMs: (WATCH_SECONDS + 30) * 1000, onLine }).then(
      ({ code, stdout, stderr }) => {
        if (code === NO_PYTHON) return undefined;
        if (code === 0) return stdout.split('\n');
        throw new HoplabError(`${name} could not watch for UDP: ${stderr.trim().split('\n').at(-1)}`);
      },
    );
    output.then(() => resolve(undefined), reject);
  });
}
