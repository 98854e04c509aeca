/** How Terraform starts `hoplab hook`. */
import { Construct } from 'constructs';
import { InputError } from '../lib/base/errors';
import type { StepName } from '../lib/model/steps/names';
import { literal } from './hcl';
import { hoplabCommand, pathFromStack } from './stack-paths';

/** The context key under which a lab keeps its `StatePlace`. */
export const STATE_CONTEXT = 'hoplab:state';

/** An override, because CDKTF's own provisioners lack `quiet`. As an interpreter, hoplab needs no shell. */
export function hookProvisioner(scope: Construct, step: StepName, settings: object): object {
  return { 'local-exec': { interpreter: hookCommand(scope), command: step, quiet: true, ...settings } };
}

/** To be followed by a step's name. */
export function hookCommand(scope: Construct): string[] {
  const place: unknown = scope.node.tryGetContext(STATE_CONTEXT);
  if (!place)
    throw new InputError(
      `${scope.node.path} runs hoplab's steps, so it works only as a part of a whole lab. Add a Lab to the stack instead.`,
    );
  return hoplabCommand(
    scope,
    'hook',
    '--project',
    literal(pathFromStack(scope, '.')),
    '--state',
    JSON.stringify(place),
  );
}
