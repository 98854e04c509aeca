import { packageText } from '../../../base/package-files';

/** A checkout's line ends must not show: they would change user data, and so replace hosts. */
export function scriptText(name: string): string {
  return packageText(`lib/hosts/systems/windows/scripts/${name}.ps1`).replaceAll('\r\n', '\n');
}
