import type { SshConnection } from '../../clients/ssh/connection';

export interface ScriptJob {
  readonly script: string;
  /** Environment variables. They may hold secrets, so they travel on stdin. */
  readonly variables: Readonly<Record<string, string>>;
  readonly timeoutMs: number;
  /** Gets the output of both streams as it comes. */
  readonly onLine: (line: string) => void;
}

/** How the user's own code runs on a node of one language. */
export interface Runner {
  /** Runs a script as administrator, with the proxy's variables. Returns its exit code. */
  run(node: SshConnection, job: ScriptJob): Promise<number>;
  /** What a test that does not hold prints, in a language where it still exits with 0. */
  readonly falseAnswer?: string;
  /** A script that prints the status of `HOPLAB_URL` on one line, and then the start of its answer. */
  readonly fetch: string;
  /** A script that has Puppet say what it would change. */
  readonly puppetDryRun: string;
  /** The marks of the provision steps that the node has finished. They go with its root disk. */
  readMarks(node: SshConnection): Promise<string[]>;
  writeMarks(node: SshConnection, marks: readonly string[]): Promise<void>;
}

export const FETCHED_BYTES = 1_000_000;
export const CURL_OPTIONS = '--silent --show-error --globoff --max-time 30';
export const DRY_RUN =
  'agent --test --noop --color=false --waitforcert 0 --waitforlock 5 --maxwaitforlock 300';
