import { linux } from '../linux';
import { bootFailureBy } from '../linux/boot-status';
import { setUpLinux } from '../linux/set-up';
import type { System } from '../types';
import { IGNITION_KEYS_FILE, ignitionConfig } from './ignition';

// A host whose Ignition failed never starts sshd. What is left to fail is the rest of the boot.
const bootScript = (seconds: number): string => `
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

export const coreos: System = {
  ...linux,
  userData: (host, keys) => ({ ignition: ignitionConfig(host, keys) }),
  bootFailure: bootFailureBy(bootScript),
  setUp: (node, job) => setUpLinux(node, job, IGNITION_KEYS_FILE),
};
