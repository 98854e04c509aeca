/** Finds the labs that were added by code, in the Terraform JSON of the last synthesis. */
import { createHash } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { memoize } from 'es-toolkit';
import { InputError } from '../../base/errors';
import { parseJson } from '../../base/shape';
import { type LabNote, NOTE_KEY } from '../../model/stored/lab-note';
import { readIfPresent } from './local';
import { outputFolder } from './project-file';

export interface NotedStack extends LabNote {
  readonly name: string;
  /** Where Terraform runs. */
  readonly folder: string;
  /** Set if the backend keeps the state in a file on this machine. */
  readonly stateFile?: string;
  /** Differs between any two states that this stack can have, such as those of two workspaces. */
  readonly stateDigest: string;
}

interface StackJson {
  readonly '//'?: { readonly [NOTE_KEY]?: string };
  readonly terraform?: { readonly backend?: { readonly local?: { readonly path: string } } };
}

export function notedStack(lab: string, part: LabNote['part']): NotedStack | undefined {
  const [stack, twin] = notedStacks().filter((each) => each.lab === lab && each.part === part);
  if (!twin) return stack;
  throw new InputError(
    `The stacks ${stack?.name} and ${twin.name} both hold a lab named ${lab}. Rename one of the labs, and run: npx cdktf synth`,
  );
}

/** Nothing if that part of the lab is in a stack of hoplab's. */
export function usersStack(lab: string, part: LabNote['part'] = 'lab'): NotedStack | undefined {
  const stack = notedStack(lab, part);
  return stack?.isUsersStack ? stack : undefined;
}

export const notedStacks = (): NotedStack[] => readStacks(resolve(outputFolder(), 'stacks'));

/** For a process that has synthesized since it last looked. */
export const rereadNotes = (): void => readStacks.cache.clear();

const readStacks = memoize((stacks: string): NotedStack[] =>
  (existsSync(stacks) ? readdirSync(stacks) : []).flatMap((name) => {
    const folder = join(stacks, name);
    const text = readIfPresent(join(folder, 'cdk.tf.json')) ?? '';
    // Most stacks have no note, and some are many megabytes.
    const json = text.includes(`"${NOTE_KEY}"`) ? (parseJson(text) as StackJson | undefined) : undefined;
    const note = json?.['//']?.[NOTE_KEY];
    return note ? [{ ...(JSON.parse(note) as LabNote), name, folder, ...stateOf(folder, json) }] : [];
  }),
);

function stateOf(folder: string, { terraform }: StackJson): Pick<NotedStack, 'stateFile' | 'stateDigest'> {
  const data = resolve(folder, process.env.TF_DATA_DIR || '.terraform');
  const workspace = process.env.TF_WORKSPACE || readIfPresent(join(data, 'environment')) || 'default';
  const local = workspace === 'default' ? terraform?.backend?.local : undefined;
  const stateFile = local && resolve(folder, local.path);
  // `terraform init` notes the backend there, with what its flags have added.
  const place = stateFile ?? [
    workspace,
    (parseJson(readIfPresent(join(data, 'terraform.tfstate')) ?? '') as StackJson['terraform'])?.backend,
  ];
  return {
    stateFile,
    stateDigest: createHash('sha256').update(JSON.stringify(place)).digest('hex').slice(0, 12),
  };
}
