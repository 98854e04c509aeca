import { get } from '../../../base/records';
import { scriptText } from './script-text';

/*
 * This and scripts/bootstrap.ps1 are frozen, down to that script's comments: any change to what they
 * render replaces every running Windows node.
 */

/** Each goes between single quotes as it is, so it may be a Terraform expression. */
export interface WindowsBootKeys {
  readonly firstBootPrivateBase64: string;
  readonly firstBootPublic: string;
  readonly operatorPublic: string;
}

/** The bootstrap for EC2Launch v2. Users' text is in base64, which means nothing to XML or Terraform. */
export function windowsUserData(
  host: { readonly sshPort: number; readonly image: string; readonly bootCommands: readonly string[] },
  keys: WindowsBootKeys,
): string {
  const values: Record<string, string> = {
    ...keys,
    sshPort: String(host.sshPort),
    // Terraform ignores newer images. This makes a choice of another image replace the host.
    image: base64(host.image),
    bootCommands: host.bootCommands.map(base64).join(' '),
  };
  const script = scriptText('bootstrap').replace(/@@(\w+)@@/g, (_, name: string) => get(values, name));
  return `<powershell>\n${script}</powershell>\n`;
}

function base64(text: string): string {
  return Buffer.from(text).toString('base64');
}
