import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { HoplabError } from '../../base/errors';
import type { TerraformEvent } from '../../clients/terraform/events';
import { terraformProgram } from '../../clients/terraform/program';
import { type RequiredProviders, withProviderCache } from '../../clients/terraform/provider-cache';
import { runTerraform, type TerraformCall } from '../../clients/terraform/run';
import { SAVED_PLAN_VARIABLE, type SavedPlan } from '../../model/steps/variables';
import { FORMER_RECORDS, STATE_NAMES } from '../../model/stored/state-names';
import type { AppStack } from './app';
import type { LogFile } from './log-file';
import { TerraformFailure } from './terraform-failure';
import { type Change, VERBS } from './types';

export interface RunContext {
  readonly env: NodeJS.ProcessEnv;
  readonly signal: AbortSignal;
  readonly log: LogFile;
  /** A private folder, since a saved plan holds the lab's keys. */
  readonly planFolder: string;
  readonly parallelism: number;
}

export interface StackPlan {
  /** A plan may have work, such as new outputs, and yet no changes. */
  readonly hasWork: boolean;
  readonly changes: readonly Change[];
}

type Blocks = Readonly<
  Record<
    string,
    Readonly<Record<string, { readonly '//'?: { readonly metadata?: { readonly path: string } } }>>
  >
>;

interface StackConfig {
  readonly resource?: Blocks;
  readonly data?: Blocks;
  readonly terraform?: { readonly required_providers?: RequiredProviders };
}

interface CallOptions extends Partial<Omit<TerraformCall, 'folder'>> {
  /** The exit codes that are no failure. @default 0 alone */
  readonly success?: readonly number[];
}

const UNSAVED_STATE = 'errored.tfstate';
const WANTS_INIT = /\b(terraform|tofu) init\b/;
const WANTS_UPGRADE = /\binit\s+-upgrade\b/;

/** Terraform in one stack's folder. What it applies is the very plan that it made. */
export class StackRun {
  private readonly config: StackConfig;
  private planFile = '';
  private logged?: Promise<void>;

  constructor(
    readonly stack: AppStack,
    private readonly context: RunContext,
  ) {
    this.config = JSON.parse(readFileSync(join(stack.folder, 'cdk.tf.json'), 'utf8')) as StackConfig;
  }

  /** Terraform says when a folder that was set up needs `init` again, so most runs do without. */
  async plan(flags: readonly string[], signal = this.context.signal): Promise<StackPlan> {
    this.refuseUnsavedState();
    const plan = this.isSetUp && (await this.makePlan(flags, signal).catch(unlessItSays(WANTS_INIT)));
    if (plan) return plan;
    await this.init(signal);
    return this.makePlan(flags, signal);
  }

  get isSetUp(): boolean {
    return existsSync(resolve(this.stack.folder, this.context.env.TF_DATA_DIR || '.terraform'));
  }

  async init(signal = this.context.signal): Promise<void> {
    const required = this.config.terraform?.required_providers ?? {};
    await withProviderCache(this.stack.folder, required, signal, async (env) => {
      const init = (...more: string[]): Promise<number> =>
        this.run(['init', '-input=false', '-no-color', ...more], { signal, env });
      return (await init().catch(unlessItSays(WANTS_UPGRADE))) ?? init('-upgrade');
    });
  }

  /** Begins to put the plan in the log with every attribute, as Terraform words it. */
  logPlan(): void {
    const { folder, name } = this.stack;
    const lines: string[] = [];
    const onEvent = (event: TerraformEvent): number => lines.push(event['@message']);
    // In one piece, since an apply may be writing to the log meanwhile.
    const write = (): void => this.context.log.write(name, { type: 'text', '@message': lines.join('\n') });
    const call = { ...this.context, folder, onEvent };
    this.logged = runTerraform(['show', '-no-color', this.planFile], call).then(write, write);
  }

  async apply(onEvent: (event: TerraformEvent) => void): Promise<void> {
    await this.run(['apply', ...this.commonFlags(), this.planFile], { onEvent });
  }

  async dropPlan(): Promise<void> {
    await this.logged;
    if (this.planFile) rmSync(this.planFile, { force: true });
  }

  private async makePlan(flags: readonly string[], signal: AbortSignal): Promise<StackPlan> {
    await this.dropPlan();
    this.planFile = join(this.context.planFolder, `${randomUUID()}.tfplan`);
    const changes: Change[] = [];
    const onEvent = ({ type, change }: TerraformEvent): void => {
      if (type !== 'planned_change' || !change || !(change.action in VERBS)) return;
      const isOwn = this.isOwn(change.resource);
      // What hoplab has Terraform forget stays as it is.
      if (!isOwn || change.action !== 'remove') changes.push({ ...change, isOwn });
    };
    const args = [
      'plan',
      ...this.commonFlags(),
      '-detailed-exitcode',
      `-out=${this.planFile}`,
      ...variableFlags(),
      ...flags,
    ];
    return { hasWork: (await this.run(args, { signal, onEvent, success: [0, 2] })) === 2, changes };
  }

  /** Without what that file records, a plan would build it all again, and take the first ones for strays. */
  private refuseUnsavedState(): void {
    const { name, folder } = this.stack;
    if (!existsSync(join(folder, UNSAVED_STATE))) return;
    throw new HoplabError(
      `An earlier run could not save the state of ${name}, and left it in ${join(folder, UNSAVED_STATE)}.\n` +
        `In that folder, run "${terraformProgram()} state push ${UNSAVED_STATE}". Then delete the file, which holds the lab's keys.`,
    );
  }

  private commonFlags(): string[] {
    return ['-json', '-input=false', `-parallelism=${this.context.parallelism}`];
  }

  /** A lab's blocks lie under the construct that also holds its `StateCheck`. */
  private isOwn({ module, resource_type: type, resource_name: name }: Change['resource']): boolean {
    if (!module && `${type}.${name}` === FORMER_RECORDS) return true;
    const { data, resource } = this.config;
    const root = data?.external?.[STATE_NAMES.stateCheck]?.['//']?.metadata?.path.replace(
      /[^/]+\/[^/]+$/,
      '',
    );
    return (
      !module &&
      root !== undefined &&
      (resource?.[type]?.[name]?.['//']?.metadata?.path ?? '').startsWith(root)
    );
  }

  private async run(
    args: readonly string[],
    { signal = this.context.signal, env, success = [0], onEvent }: CallOptions = {},
  ): Promise<number> {
    const { name, folder } = this.stack;
    const saved: SavedPlan = { file: this.planFile, pid: process.pid };
    const failure = new TerraformFailure(name, args[0] ?? '');
    this.context.log.write(name, { type: 'text', '@message': `Running: ${args.join(' ')}` });
    const code = await runTerraform(args, {
      folder,
      signal,
      env: { ...this.context.env, ...env, [SAVED_PLAN_VARIABLE]: JSON.stringify(saved) },
      onEvent: (event) => {
        this.context.log.write(name, event);
        failure.note(event);
        onEvent?.(event);
      },
    });
    signal.throwIfAborted();
    if (code === null || !success.includes(code)) throw failure;
    return code;
  }
}

/** cdktf takes these files from the project's folder, where Terraform would not look. */
function variableFlags(): string[] {
  const names = readdirSync('.').sort();
  return [/^terraform\.tfvars(\.json)?$/, /\.auto\.tfvars(\.json)?$/].flatMap((pattern) =>
    names.filter((name) => pattern.test(name)).map((name) => `-var-file=${resolve(name)}`),
  );
}

/** For `catch`. */
function unlessItSays(pattern: RegExp): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof TerraformFailure && error.says(pattern)) return undefined;
    throw error;
  };
}
