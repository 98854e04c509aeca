import { HoplabError } from '../lib/base/errors';
import { cgroupMount } from './cgroups';

export interface Platform {
  readonly platform: string;
  readonly arch: string;
  readonly uid?: number;
  readonly cgroupV2: boolean;
}

function thisMachine(): Platform {
  const { platform, arch } = process;
  return { platform, arch, uid: process.getuid?.(), cgroupV2: cgroupMount() !== undefined };
}

function lack(machine: Platform): string | undefined {
  if (machine.platform !== 'linux') return `Linux, and this is ${machine.platform}`;
  if (machine.arch !== 'x64') return `an x86-64 processor, and this is ${machine.arch}`;
  if (machine.uid !== 0) return 'root, to make namespaces and boot guests: run it with sudo';
  if (!machine.cgroupV2) return 'cgroup v2, at /sys/fs/cgroup or /sys/fs/cgroup/unified';
  return undefined;
}

export function requireCapableMachine(machine: Platform = thisMachine()): void {
  const missing = lack(machine);
  if (missing === undefined) return;
  throw new HoplabError(
    `The sandbox needs ${missing}.\n` +
      'These work without it: `npm run test:unit`, `hoplab check` and `cdktf synth`.',
  );
}
