/** Runs the project's app as cdktf does, but leaves the output of every other lab as it is. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
} from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { text } from 'node:stream/consumers';
import { omitBy } from 'es-toolkit';
import { HoplabError, InputError } from '../../base/errors';
import { makePrivateFolder } from '../../base/private-files';
import { LOCK_FILE } from '../../clients/terraform/lock-file';
import { fileOf } from '../../environment/files';
import { notedStacks, rereadNotes } from '../../lab/state/noted-stacks';
import { outputFolder, readProjectFile } from '../../lab/state/project-file';
import { splitLabName } from '../../model/plan/names';

export interface AppStack {
  readonly name: string;
  /** Where Terraform runs. */
  readonly folder: string;
  readonly dependencies: readonly string[];
  readonly warnings: readonly string[];
}

interface AppManifest {
  readonly stacks: Readonly<
    Record<
      string,
      {
        readonly dependencies: readonly string[];
        readonly annotations: readonly { readonly level: string; readonly message: string }[];
      }
    >
  >;
}

/** Returns all of the app's stacks. */
export async function synthesizeApp(
  lab: string,
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
): Promise<AppStack[]> {
  const { app, context, terraformModules = [] } = readProjectFile() ?? {};
  if (typeof app !== 'string')
    throw new InputError(
      `There is no cdktf.json that names an "app" in ${process.cwd()}. Run this in the project's folder, or make a project with: npx hoplab init`,
    );
  mkdirSync(outputFolder(), { recursive: true });
  const output = realpathSync(outputFolder());
  // Beside the output folder, so that every path from a stack's folder is the one that cdktf would write.
  const scratch = mkdtempSync(`${output}.`);
  try {
    makePrivateFolder(scratch);
    const { environment, instance = '' } = splitLabName(lab);
    const cdktfRelativeModules = terraformModules.filter((each) =>
      /^\.\.?\//.test(typeof each === 'string' ? each : each.source),
    );
    await runApp(app, signal, {
      ...omitBy(env, (_, name) => String(name).startsWith('TF_VAR_')),
      HOPLAB_ENV: fileOf(lab) ? environment : '',
      HOPLAB_INSTANCE: instance,
      CDKTF_OUTDIR: scratch,
      CDKTF_CONTEXT_JSON: JSON.stringify({
        ...(context ?? (JSON.parse(env.CDKTF_CONTEXT_JSON || '{}') as object)),
        cdktfRelativeModules,
      }),
      SYNTH_HCL_OUTPUT: 'false',
    });
    const stacks = readStacks(app, scratch, output);
    moveStacks(scratch, output);
    forgetMovedLab(lab, stacks);
    return stacks;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

async function runApp(command: string, signal: AbortSignal, env: NodeJS.ProcessEnv): Promise<void> {
  const child = spawn('sh', ['-c', `exec 2>&1\n${command}`], {
    env,
    stdio: ['ignore', 'pipe', 'ignore'],
    detached: true,
  });
  // Its whole group, since a shell passes no signal on.
  const stop = (): unknown => child.pid && process.kill(-child.pid, 'SIGKILL');
  signal.addEventListener('abort', stop);
  child.on('exit', () => signal.removeEventListener('abort', stop));
  const [printed, [code]] = await Promise.all([
    text(child.stdout),
    once(child, 'close') as Promise<[unknown]>,
  ]);
  signal.throwIfAborted();
  const output = printed.trim();
  // This is how `synthesize` reports a fault in a file.
  if (code === 2 && output) throw new InputError(output);
  if (code !== 0)
    throw new HoplabError(
      `${output}\nThe app in cdktf.json failed, so nothing was changed: ${command}`.trim(),
    );
  if (output) console.error(output);
}

function readStacks(app: string, scratch: string, output: string): AppStack[] {
  const file = join(scratch, 'manifest.json');
  if (!existsSync(file))
    throw new InputError(
      `The app in cdktf.json wrote no stacks: ${app}\nIt must call synthesize() or app.synth(), and set no outdir of its own.`,
    );
  const { stacks } = JSON.parse(readFileSync(file, 'utf8')) as AppManifest;
  return Object.entries(stacks).map(([name, { dependencies, annotations }]) => ({
    name,
    folder: join(output, 'stacks', name),
    dependencies,
    warnings: annotations.filter(({ level }) => level.endsWith('warn')).map(({ message }) => message),
  }));
}

/** File by file, so that a run which is going on never reads half of one. A lock file stays, with its checksums. */
function moveStacks(scratch: string, output: string): void {
  const entries = readdirSync(scratch, { recursive: true, withFileTypes: true });
  for (const entry of entries.filter((each) => !each.isDirectory() && each.name !== LOCK_FILE)) {
    if (entry.parentPath === scratch) continue;
    const from = join(entry.parentPath, entry.name);
    const to = join(output, relative(scratch, from));
    if (existsSync(to) && readFileSync(to).equals(readFileSync(from))) continue;
    mkdirSync(dirname(to), { recursive: true });
    renameSync(from, to);
    // Left by `cdktf synth --hcl`. Terraform would read both.
    if (entry.name === 'cdk.tf.json') rmSync(join(dirname(to), 'cdk.tf'), { force: true });
  }
}

/** A stack that has left the app must not go on claiming the lab. */
function forgetMovedLab(lab: string, stacks: readonly AppStack[]): void {
  rereadNotes();
  const stale = notedStacks().filter(
    (each) => each.lab === lab && !stacks.some(({ name }) => name === each.name),
  );
  for (const { folder } of stale) rmSync(join(folder, 'cdk.tf.json'));
  if (stale.length > 0) rereadNotes();
}
