import { mkdirSync } from 'node:fs';
import { App } from 'cdktf';
import type { Construct } from 'constructs';
import { reportError } from './lib/base/errors';
import { type Environment, loadEnvironments } from './lib/environment';
import { addLab } from './stacks';

/** A lab's stacks, and the settings that they were made from. */
export type AddedLab = ReturnType<typeof addLab> & { readonly environment: Environment };

/** Adds the lab of each environment file, or only the one that HOPLAB_ENV names. */
export function addLabs(app: Construct): AddedLab[] {
  return loadEnvironments().map((environment) => ({ ...addLab(app, environment), environment }));
}

/** A whole CDKTF app. `extend` may add to the labs first. An error is printed, and sets the exit code. */
export function synthesize(extend?: (labs: readonly AddedLab[], app: App) => void): void {
  try {
    // CDKTF makes only the last part of this path.
    if (process.env.CDKTF_OUTDIR) mkdirSync(process.env.CDKTF_OUTDIR, { recursive: true });
    const app = new App();
    const labs = addLabs(app);
    extend?.(labs, app);
    app.synth();
  } catch (error) {
    process.exitCode = reportError(error);
  }
}
