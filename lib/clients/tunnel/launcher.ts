import { readFileSync } from 'node:fs';

const POLL_MS = 250;
/** npm names what it runs in this variable. A script with `&` wants the tunnel to outlive it. */
const IS_RUN_BY_NPM = /^['"]?hoplab['"]?( ([^&]|>&)*)?$/.test(process.env.npm_lifecycle_script ?? '');

/**
 * Calls back once the `npx` or `npm run` that started this process has gone. npm puts a shell in between, which
 * passes no signal on. A tunnel that was started in any other way may outlive its parent, as with `nohup`.
 */
export function onLauncherGone(callback: () => void): void {
  if (!IS_RUN_BY_NPM) return;
  const timer = setInterval(() => {
    if (ancestry() === FIRST_ANCESTRY) return;
    clearInterval(timer);
    callback();
  }, POLL_MS).unref();
}

const FIRST_ANCESTRY = IS_RUN_BY_NPM ? ancestry() : '';

/** The parent's id, and that of its own parent if it is a shell. */
function ancestry(): string {
  const { ppid } = process;
  try {
    const [, grandparent = ''] =
      /^\d+ \(\w*sh\) \S (\d+)/.exec(readFileSync(`/proc/${ppid}/stat`, 'utf8')) ?? [];
    return `${ppid} ${grandparent}`;
  } catch {
    // macOS has no /proc, but its shell replaces itself with the command, so npm is the parent.
    return `${ppid} `;
  }
}
