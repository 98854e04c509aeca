import { runAsRoot } from '../../../clients/ssh/shell';
import type { System } from '../types';
import { BOOTED_FILE } from './cloud-config';

// Reads cloud-init's own verdict: `cloud-init status` says the same, but takes a second to start.
export const cloudInitScript = (seconds: number): string => `
result=/run/cloud-init/result.json
until [ -s $result ]; do
  if [ $SECONDS -ge ${seconds} ]; then echo "cloud-init has not finished after ${seconds} s"; break; fi
  sleep 0.5
done
if [ -s $result ]; then
  if [ -e ${BOOTED_FILE} ] && tr -d ' \\n' <$result | grep -q '"errors":\\[\\]'; then exit 0; fi
  echo 'cloud-init failed'
fi
grep -hE '\\[(WARNING|ERROR|CRITICAL)\\]' /var/log/cloud-init.log | tail -n 5 || true
tail -n 15 /var/log/cloud-init-output.log | grep -v '^ci-info' || true
exit 1`;

/** `script` waits for so many seconds, and fails with what went wrong. */
export function bootFailureBy(script: (seconds: number) => string): System['bootFailure'] {
  return async (node, waitMs) => {
    const { code, stdout, stderr } = await runAsRoot(node, script(Math.ceil(waitMs / 1000)), {
      timeoutMs: waitMs + 30_000,
    });
    return code === 0 ? undefined : (stdout + stderr).trim();
  };
}
