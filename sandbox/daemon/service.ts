import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import * as http from 'node:http';
import * as https from 'node:https';
import { HoplabError, messageOf } from '../../lib/base/errors';
import { lastLines, START_MS, waitFor } from '../run';
import { logPath, type ServiceStatus, statePath } from '../state';

/** Starts a program with its output in the log called `name`. */
export function spawnLogged(name: string, program: string, args: readonly string[]): ChildProcess {
  const log = openSync(logPath(name), 'a');
  const child = spawn(program, args, { stdio: ['ignore', log, log] });
  closeSync(log);
  return child.on('error', (error) => console.error(`${name}: ${error.message}`));
}

export function isRunning(child?: ChildProcess): child is ChildProcess {
  return child !== undefined && child.exitCode === null && child.signalCode === null;
}

/** A server program that runs for as long as the sandbox does. */
export class Service {
  private readonly child: ChildProcess;
  private starting = false;
  private error?: string;

  constructor(
    private readonly name: string,
    private readonly endpoint: string,
    program: string,
    args: readonly string[],
  ) {
    this.child = spawnLogged(name, program, args);
  }

  status(): ServiceStatus {
    const running = isRunning(this.child);
    const { name, endpoint, error } = this;
    return { name, endpoint, running, ready: running && !this.starting, error };
  }

  /** Like `ready`, in the background: `status` tells the outcome. */
  readyLater(path: string, request: https.RequestOptions = {}): void {
    this.starting = true;
    this.ready(path, request).then(
      () => (this.starting = false),
      (error: unknown) => (this.error = messageOf(error)),
    );
  }

  /** Waits until a path of its endpoint answers 200. */
  async ready(path: string, extra: https.RequestOptions = {}): Promise<this> {
    const options = { ca: readFileSync(statePath('ca.crt')), timeout: 5_000, ...extra };
    const { get } = this.endpoint.startsWith('https:') ? https : http;
    await waitFor(`${this.name} (see ${logPath(this.name)})`, START_MS, () => {
      if (!isRunning(this.child)) {
        throw new HoplabError(`${this.name} ended:\n${lastLines(readFileSync(logPath(this.name), 'utf8'))}`);
      }
      return new Promise<boolean>((resolve) => {
        const request = get(this.endpoint + path, options, (reply) =>
          resolve(reply.resume().statusCode === 200),
        );
        request.on('timeout', () => request.destroy()).on('error', () => resolve(false));
      });
    });
    return this;
  }
}
