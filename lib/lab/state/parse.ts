import { HoplabError } from '../../base/errors';
import { isObject } from '../../base/records';
import { choice, either, fields, listOf, number, optional, parseJson, string } from '../../base/shape';
import { describeState, type StackState } from '../../model/stored/state-place';

export interface StateBlock {
  /** Left out for the blocks of the stack itself. */
  readonly module?: string;
  readonly mode?: 'managed' | 'data';
  readonly type: string;
  readonly name: string;
  readonly provider?: string;
  readonly instances: readonly {
    readonly index_key?: string;
    /** `tainted` if its provisioner failed or was interrupted. */
    readonly status?: string;
    readonly attributes: Readonly<Record<string, unknown>>;
  }[];
}

export interface State {
  /** Terraform raises it whenever the state changes. */
  readonly serial?: number;
  /** The same in every version of one state, and another after a deploy from nothing. */
  readonly lineage?: string;
  readonly resources?: readonly StateBlock[];
}

const STATE_VERSION = 4;

const stateShape = fields({
  version: choice(STATE_VERSION),
  resources: listOf(
    fields({
      module: optional(string),
      mode: optional(choice('managed', 'data')),
      type: string,
      name: string,
      provider: optional(string),
      instances: listOf(fields({ index_key: optional(either(string, number)), attributes: fields({}) })),
    }),
  ),
});

/** Throws for all that is not a whole, readable state, since "not deployed" would invite a deploy over it. */
export function parseState(json: string, at: StackState): State {
  if (json.trim() === '') throw damagedState(at, 'it is empty');
  const state = parseJson(json);
  if (!isObject(state))
    throw damagedState(at, state === undefined ? 'it is not valid JSON' : 'it is not a Terraform state');
  const where = describeState(at);
  if ('encrypted_data' in state) {
    throw new HoplabError(
      `Cannot read ${where}: OpenTofu has encrypted it, and hoplab reads the lab's keys from its state.\n` +
        `With the encryption still configured, run "tofu state pull" in cdktf.out/stacks/${at.stack}, put its output in place of the state, and turn state encryption off.`,
    );
  }
  if (typeof state.version === 'number' && state.version !== STATE_VERSION) {
    throw new HoplabError(
      `Cannot read ${where}: its format has version ${state.version}, and this hoplab knows only version ${STATE_VERSION}.\n` +
        `Upgrade hoplab if a later Terraform wrote it. ${howToRestore(at)}`,
    );
  }
  const fault = stateShape(state, 'state');
  if (fault) throw malformedState(at, fault);
  return state;
}

export function malformedState(at: StackState, path: string): HoplabError {
  return damagedState(at, `it is damaged, because ${path} is missing or malformed`);
}

export function damagedState(at: StackState, reason: string): HoplabError {
  return new HoplabError(`Cannot read ${describeState(at)}: ${reason}.\n${howToRestore(at)}`);
}

function howToRestore(at: StackState): string {
  const giveUp = 'and remove what is left of the lab with hoplab sweep.';
  return at.kind === 'file'
    ? `To recover, copy ${at.path}.backup over it, which Terraform saved before its last change. If no good copy exists or the lab is gone, delete both files, ${giveUp}`
    : `To recover, restore an earlier version of it from the ${at.kind === 'object' ? 'bucket' : 'backend'}. If no good version exists, delete it, ${giveUp}`;
}

export function holdsResources({ resources = [] }: State): boolean {
  return resources.some(({ mode, instances }) => mode !== 'data' && instances.length > 0);
}
