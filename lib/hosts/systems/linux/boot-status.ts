import type { SshConnection } from '../../../clients/ssh/connection';
import { runAsRoot } from '../../../clients/ssh/shell';
import { BOOTED_FILE } from './cloud-config';

// Reads cloud-init's own verdict: `cloud-init status` says the same, but takes a second to start.
const cloudInitScript = (seconds: number): string => `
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

// A host whose Ignition failed never starts sshd. What is left to fail is the rest of the boot.
const coreOsScript = (seconds: number): string => `
if ! grep -Eqs '"userConfigProvided": *true' /etc/.ignition-result.json; then
  echo 'Ignition has applied no user data'
  exit 1
fi
until [[ $(systemctl is-system-running) =~ ^(running|degraded)$ ]]; do
  if [ $SECONDS -ge ${seconds} ]; then
    echo "the boot has not finished after ${seconds} s"
    systemctl list-jobs --no-legend | tail -n 15
    exit 1
  fi
  sleep 0.5
done`;

/** Waits for cloud-init. Returns what went wrong, with its log lines, or nothing after a good boot. */
export function bootFailure(connection: SshConnection, waitMs: number): Promise<string | undefined> {
  return failureOf(connection, cloudInitScript, waitMs);
}

export function coreOsBootFailure(connection: SshConnection, waitMs: number): Promise<string | undefined> {
  return failureOf(connection, coreOsScript, waitMs);
}

async function failureOf(
  connection: SshConnection,
  script: (seconds: number) => string,
  waitMs: number,
): Promise<string | undefined> {
  const { code, stdout, stderr } = await runAsRoot(connection, script(Math.ceil(waitMs / 1000)), {
    timeoutMs: waitMs + 30_000,
  });
  return code === 0 ? undefined : (stdout + stderr).trim();
}
