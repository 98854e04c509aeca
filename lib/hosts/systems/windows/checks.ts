import { architectureOf } from '../../../model/plan/images';
import type { Fault } from '../../../model/settings/schema/faults';
import type { NodeSection } from '../../../model/settings/schema/node';
import type { System } from '../types';

/** The size of the snapshot behind Amazon's images. */
const MIN_DISK_GB = 30;
const MAX_USER_LENGTH = 20;
/** The x86 types for which EC2 lists no UEFI: Xen, bare metal, and a few with accelerators or very large memory. */
const BIOS_ONLY =
  /^(t[12]|m[1-4]|c[134]|r[34]|i[23]|d2|f1|h1|p3|x1e?|dl1|g4ad|p4de?|trn1n?|vt1|u-[36]tb1)\.|\.metal/;

export function* nodeFaults({
  size = '',
  image,
  diskGb,
  bootCommands,
}: NodeSection): ReturnType<System['nodeFaults']> {
  if (architectureOf(size) === 'arm64') {
    yield {
      path: ['size'],
      message: 'EC2 has no Windows for Arm.',
      mend: 'Use an x86 type, such as t3.medium.',
    };
  } else if (BIOS_ONLY.test(size) && (image === undefined || 'preset' in image)) {
    yield {
      path: ['size'],
      message: 'The windows-2025 image boots by UEFI, which this type does not have.',
      mend: 'Use a type that has it, such as t3.medium, or name an image that boots by BIOS.',
    };
  }
  if (diskGb !== undefined && diskGb < MIN_DISK_GB) {
    yield {
      path: ['diskGb'],
      message: 'Windows does not fit on this disk.',
      mend: `Write ${MIN_DISK_GB} or more.`,
    };
  }
  for (const [index, command] of bootCommands.entries()) {
    if (!/<\/powershell>/i.test(command)) continue;
    yield {
      path: ['bootCommands', index],
      message: '"</powershell>" would end the user data\'s script.',
      mend: 'Leave the tags out: the commands run as PowerShell already.',
    };
  }
}

export function userFault(user: string): Fault | undefined {
  if (user === 'administrator' || user === 'guest')
    return { message: 'This name belongs to Windows.', mend: 'Choose another, such as "ansible".' };
  if (user.length <= MAX_USER_LENGTH) return undefined;
  return {
    message: `The tenant has a Windows node, where a user name has at most ${MAX_USER_LENGTH} characters.`,
    mend: `Shorten it by ${user.length - MAX_USER_LENGTH}.`,
  };
}
