import { LocalBackend, TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';
import { pathFromStack } from '../constructs/stack-paths';
import { statePath } from '../lib/manifest/state';

/** A stack whose state is where the tools look for it. */
export class BaseStack extends TerraformStack {
  constructor(scope: Construct, id: string) {
    super(scope, id);
    this.addOverride('terraform.required_version', '>= 1.10');
    new LocalBackend(this, { path: pathFromStack(this, statePath(id)) });
  }
}
