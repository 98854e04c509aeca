/** Makes the destroy hooks list what they would remove, and call no server. */
export const SKIP_VARIABLE = 'HOPLAB_SKIP_DEREGISTER';
/** Makes a destroy leave the objects in AWX, for the next deploy to update. */
export const KEEP_VARIABLE = 'HOPLAB_KEEP_AWX';
/** Like SKIP_VARIABLE, and leaves the cluster stack out as well. */
export const AWS_ONLY_VARIABLE = 'HOPLAB_AWS_ONLY';
/** Tells a hook that today's file says `protected`, even if that has not been deployed. */
export const PROTECTED_VARIABLE = 'HOPLAB_PROTECTED';

export function isSwitchedOn(variable: string): boolean {
  return /^(1|true|yes)$/i.test(process.env[variable] ?? '');
}

export function skipsServers(): boolean {
  return isSwitchedOn(SKIP_VARIABLE) || isSwitchedOn(AWS_ONLY_VARIABLE);
}
