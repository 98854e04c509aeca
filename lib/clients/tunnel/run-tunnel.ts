import { spawn } from 'node:child_process';
import { constants } from 'node:os';
import { isatty } from 'node:tty';
import { HoplabError, reportError } from '../../base/errors';
import { isClosedPipe } from '../../base/output';
import { quote } from '../ssh/shell';
import { formatAddress, type ListenAddress } from './addresses';
import { onLauncherGone } from './launcher';
import { openTunnel } from './open-tunnel';
import type { TunnelSpec } from './types';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Keeps a tunnel up until a signal, or until the command ends if there is one. Returns the exit code. */
export async function runTunnel(spec: TunnelSpec, [program, ...args]: readonly string[]): Promise<number> {
  const stop = new AbortController();
  let onSignal: (signal: NodeJS.Signals) => void;
  const signalled = new Promise<NodeJS.Signals>((resolve) => (onSignal = resolve));
  for (const signal of SIGNALS) process.on(signal, () => onSignal(signal));
  onLauncherGone(() => onSignal('SIGTERM'));
  try {
    const tunnel = await Promise.race([openTunnel(spec, stop.signal, console.error), signalled]);
    // A command that never ran has not succeeded.
    if (typeof tunnel === 'string') return program === undefined ? 0 : codeFor(tunnel);

    if (program === undefined) {
      for (const [name, value] of Object.entries(spec.env)) console.error(`export ${name}=${quote(value)}`);
      const fault = await new Promise<Error | null | undefined>((resolve) =>
        process.stdout.write(`${tunnel.summary}\n`, resolve),
      );
      // Whoever waits for that line would wait for ever.
      if (fault && !isClosedPipe(fault)) return 1;
      await signalled;
      return 0;
    }

    console.error(tunnel.summary);
    const env = { ...process.env, ...spec.env, ...socksVariables(tunnel.socks) };
    const child = spawn(program, args, { stdio: 'inherit', env });
    onSignal = (signal) => {
      // A terminal sends Ctrl-C to the command too, and Terraform takes a second one as an order to drop everything.
      if (signal !== 'SIGINT' || ![0, 1, 2].some(isatty)) child.kill(signal);
    };
    const status = await new Promise<number>((resolve, reject) => {
      child.on('exit', (code, signal) => resolve(signal ? codeFor(signal) : (code ?? 1)));
      child.on('error', ({ message }) =>
        reject(new HoplabError(`Cannot start ${program} (${message}). Check its name and your PATH.`)),
      );
    });
    const interrupted = new Promise<number>((resolve) => (onSignal = (signal) => resolve(codeFor(signal))));
    const drained = await Promise.race([
      tunnel.drain().then(
        () => 0,
        (error: unknown) => (stop.signal.aborted ? 1 : reportError(error)),
      ),
      interrupted,
    ]);
    return status || drained;
  } finally {
    stop.abort();
  }
}

/** Not ALL_PROXY or HTTPS_PROXY, which would send calls to AWS through the chain as well. */
function socksVariables(socks: ListenAddress): Record<string, string> {
  const address = formatAddress(socks);
  return { HOPLAB_SOCKS: address, ...('port' in socks && { KUBE_PROXY_URL: `socks5://${address}` }) };
}

/** As a shell reports it. */
function codeFor(signal: NodeJS.Signals): number {
  return 128 + constants.signals[signal];
}
