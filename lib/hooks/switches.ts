/** Makes the destroy hooks list what they would remove, and call no server. */
export const SKIP_VARIABLE = 'HOPLAB_SKIP_DEREGISTER';
/** Makes a destroy leave the objects in AWX, for the next deploy to update. */
export const KEEP_VARIABLE = 'HOPLAB_KEEP_AWX';

export function isSwitchedOn(variable: string): boolean {
  return /^(1|true|yes)$/i.test(process.env[variable] ?? '');
}
