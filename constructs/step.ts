import type { ITerraformDependable } from 'cdktf';
import { Construct } from 'constructs';
import type { StepName } from '../lib/model/steps/names';
import { INPUT_CHUNK, INPUT_PREFIX, REGISTRATION_VARIABLE } from '../lib/model/steps/variables';
import { expr, forEach, type Hcl, idList, literal, local, named } from './hcl';
import { hoplabCommand, pathFromStack } from './stack-paths';
import { TerraformData } from './terraform-data';

/** The context key under which a stack keeps its `StatePlace`. */
export const STATE_CONTEXT = 'hoplab:state';

export interface StepProps {
  readonly step: StepName;
  /** One run for each entry, such as `LabManifest.stepInput` makes. */
  readonly inputs: Readonly<Record<string, object>>;
  readonly dependsOn: readonly ITerraformDependable[];
  /** For each entry, the value whose change runs it again. @default its input */
  readonly watched?: Readonly<Record<string, object>>;
  /** Further values whose change runs all entries again. @default none */
  readonly triggers?: Readonly<Record<string, string | number>>;
}

/** Runs `hoplab hook <step>` during the apply: at first, when its input changes, and after it failed. */
export class Step extends Construct {
  readonly resource: TerraformData;

  constructor(scope: Construct, id: string, { step, inputs, dependsOn, watched, triggers }: StepProps) {
    super(scope, id);
    const json = this.asJson(`${id}_inputs`, inputs);
    const watchedJson = watched ? this.asJson(`${id}_watched`, watched) : json;
    const packed = `${local(this, `${id}_packed`, expr(`{ for key, json in ${json} : key => base64gzip(json) }`))}[each.key]`;

    this.resource = named(
      new TerraformData(this, id, {
        forEach: forEach(`toset(${idList(Object.keys(inputs))})`),
        dependsOn: [...dependsOn],
        triggersReplace: { input: expr(`sha256(${watchedJson}[each.key])`), ...triggers },
      }),
    );
    const chunks = `{ for i in range(ceil(length(${packed}) / ${INPUT_CHUNK})) : "${INPUT_PREFIX}${expr('i')}" => substr(${packed}, i * ${INPUT_CHUNK}, ${INPUT_CHUNK}) }`;
    this.resource.addOverride('provisioner', [hookProvisioner(this, step, { environment: expr(chunks) })]);
  }

  /** Terraform prints no provisioner's environment, but would hide all output of one that is sensitive. */
  private asJson(name: string, values: object): Hcl {
    const each = `{ for key, value in ${local(this, name, values)} : key => nonsensitive(sensitive(jsonencode(value))) }`;
    return local(this, `${name}_json`, expr(each));
  }
}

/** An override, because CDKTF's own provisioners lack `quiet`. As an interpreter, hoplab needs no shell. */
export function hookProvisioner(scope: Construct, step: StepName, settings: object): object {
  return { 'local-exec': { interpreter: hookCommand(scope), command: step, quiet: true, ...settings } };
}

/** To be followed by a step's name. */
export function hookCommand(scope: Construct): string[] {
  const place = JSON.stringify(scope.node.getContext(STATE_CONTEXT));
  return hoplabCommand(scope, 'hook', '--project', literal(pathFromStack(scope, '.')), '--state', place);
}

/** Runs a step when its resource is destroyed, with the JSON in that resource's input. */
export function destroyProvisioner(scope: Construct, step: StepName, variables: object = {}): object {
  return hookProvisioner(scope, step, {
    when: 'destroy',
    environment: { ...variables, [REGISTRATION_VARIABLE]: expr('self.input.json') },
  });
}
