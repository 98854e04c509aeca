import { appendFileSync, readdirSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { makePrivateFolder, privatePath } from '../../base/private-files';
import { redact } from '../../base/secrets';
import type { TerraformEvent } from '../../clients/terraform/events';
import type { LabAction } from './types';

const KEPT = 10;

/** All that Terraform says in one run. The latest ten of each lab are kept. */
export class LogFile {
  /** From the project's folder. */
  readonly path: string;
  private hasFailed = false;

  constructor(lab: string, action: LabAction) {
    const folder = privatePath('logs', lab);
    makePrivateFolder(folder);
    const earlier = readdirSync(folder).filter((name) => name.endsWith('.log'));
    for (const name of earlier.sort().slice(0, 1 - KEPT)) rmSync(join(folder, name), { force: true });
    this.path = relative(
      '.',
      join(folder, `${new Date().toISOString().replace(/[-:]|\.\d+/g, '')}-${action}.log`),
    );
  }

  write(stack: string, { '@message': message, diagnostic }: TerraformEvent): void {
    const parts = [message, diagnostic?.address && `with ${diagnostic.address}`, diagnostic?.detail];
    const prefix = `${new Date().toISOString().slice(11, 19)} ${stack} `;
    const text = redact(parts.filter(Boolean).join('\n')).replace(/^/gm, prefix);
    try {
      appendFileSync(this.path, `${text}\n`, { mode: 0o600 });
    } catch (error) {
      // Terraform is better left to finish.
      if (!this.hasFailed) console.error(`Warning: the log is incomplete. ${String(error)}`);
      this.hasFailed = true;
    }
  }
}
