import { HoplabError } from '../../base/errors';
import type { Diagnostic, TerraformEvent, TerraformResource } from '../../clients/terraform/events';

/** All that one Terraform command said of its failure. `explainFailure` puts it in the lab's words. */
export class TerraformFailure extends HoplabError {
  readonly errors: Diagnostic[] = [];
  /** What it printed outside its JSON, which for `init` is everything. */
  readonly text: string[] = [];
  /** By address: each resource that it began to work on, with what its step printed. */
  readonly resources = new Map<string, { readonly resource: TerraformResource; readonly output: string[] }>();

  constructor(
    readonly stackName: string,
    readonly command: string,
  ) {
    super(`Terraform's ${command} of ${stackName} failed.`);
  }

  note({ type, hook, diagnostic, '@message': message }: TerraformEvent): void {
    if (type === 'text') this.text.push(message);
    if (diagnostic?.severity === 'error') this.errors.push(diagnostic);
    if (type === 'apply_start' && hook) this.resources.set(hook.resource.addr, { ...hook, output: [] });
    if (hook?.output !== undefined) this.resources.get(hook.resource.addr)?.output.push(hook.output);
  }

  says(pattern: RegExp): boolean {
    return pattern.test(
      [...this.text, ...this.errors.map(({ summary, detail }) => `${summary}\n${detail}`)].join('\n'),
    );
  }
}
