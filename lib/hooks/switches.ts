/** Makes the destroy hooks list what they would remove, and call no server. */
export const SKIP_VARIABLE = 'HOPLAB_SKIP_DEREGISTER';

export function isSwitchedOn(variable: string): boolean {
  return /^(1|true|yes)$/i.test(process.env[variable] ?? '');
}
