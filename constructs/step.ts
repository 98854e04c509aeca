import { join } from 'node:path';
import { DataResource, type ITerraformDependable } from 'cdktf';
import { Construct } from 'constructs';
import { INPUT_CHUNK, INPUT_PREFIX } from '../lib/hooks/input';
import type { StepName } from '../lib/hooks/steps';
import { expr, forEach, idList, literal, local, named } from './hcl';
import { pathFromStack } from './stack-paths';

export interface StepProps {
  readonly step: StepName;
  /** One run for each entry, made by `LabManifest.stepInput`. */
  readonly inputs: Readonly<Record<string, object>>;
  readonly dependsOn: readonly ITerraformDependable[];
  /** Further values whose change runs the step again. @default none */
  readonly triggers?: Readonly<Record<string, string | number>>;
}

/** Runs `hoplab hook <step>` during the apply: at first, when its input changes, and after it failed. */
export class Step extends Construct {
  readonly resource: DataResource;

  constructor(scope: Construct, id: string, { step, inputs, dependsOn, triggers }: StepProps) {
    super(scope, id);
    // Terraform prints no provisioner's environment, but would hide all output of one that is sensitive.
    const json = local(
      this,
      `${id}_json`,
      expr(
        `{ for key, input in ${local(this, `${id}_inputs`, inputs)} : key => nonsensitive(sensitive(jsonencode(input))) }`,
      ),
    );
    const packed = `${local(this, `${id}_packed`, expr(`{ for key, json in ${json} : key => base64gzip(json) }`))}[each.key]`;

    this.resource = named(
      new DataResource(this, id, {
        forEach: forEach(`toset(${idList(Object.keys(inputs))})`),
        dependsOn: [...dependsOn],
        triggersReplace: { input: expr(`sha256(${json}[each.key])`), ...triggers },
      }),
    );
    this.resource.addOverride('provisioner', [
      {
        'local-exec': {
          interpreter: hookCommand(this),
          command: step,
          quiet: true,
          environment: expr(
            `{ for i in range(ceil(length(${packed}) / ${INPUT_CHUNK})) : "${INPUT_PREFIX}\${i}" => substr(${packed}, i * ${INPUT_CHUNK}, ${INPUT_CHUNK}) }`,
          ),
        },
      },
    ]);
  }
}

/** As an interpreter it needs no shell, and so no quoting. */
export function hookCommand(scope: Construct): string[] {
  return ['node', literal(pathFromStack(scope, join(__dirname, '..', 'scripts', 'hoplab.js'))), 'hook'];
}
