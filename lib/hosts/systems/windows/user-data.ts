import { get } from '../../../base/records';
import { imageKey } from '../../../model/plan/images';
import type { Host } from '../../../model/plan/types';
import { encoded } from '../../shell/script';
import type { BootKeys } from '../types';
import { scriptText } from './run';

/*
 * This and scripts/bootstrap.ps1 are frozen, down to that script's comments: any change to what they
 * render replaces every running Windows node.
 */

/** The bootstrap for EC2Launch v2. Users' text is in base64, which means nothing to XML or Terraform. */
export function windowsUserData(host: Host, keys: BootKeys): string {
  const values: Record<string, string> = {
    ...keys,
    sshPort: String(host.sshPort),
    // Terraform ignores newer images. This makes a choice of another image replace the host.
    image: encoded(imageKey(host.image)),
    bootCommands: host.bootCommands.map(encoded).join(' '),
  };
  const script = scriptText('bootstrap').replace(/@@(\w+)@@/g, (_, name: string) => get(values, name));
  return `<powershell>\n${script}</powershell>\n`;
}
