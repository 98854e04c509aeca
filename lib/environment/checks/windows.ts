/** Checks that a host's settings suit its operating system. */
import { architectureOf } from '../../model/plan/images';
import { presetOf, WINDOWS_MACHINE, WINDOWS_PRESET } from '../../model/settings/schema/machine';
import type { NodeSection } from '../../model/settings/schema/node';
import type { Image } from '../../model/settings/types';
import type { Problem } from '../problems';
import type { KeyPath } from '../source-tree';
import type { UnderCheck } from './types';

/** The size of the snapshot behind Amazon's images. */
const MIN_DISK_GB = 30;
const MAX_USER_LENGTH = 20;
/** The x86 types for which EC2 lists no UEFI: Xen, bare metal, and a few with accelerators or very large memory. */
const BIOS_ONLY =
  /^(t[12]|m[1-4]|c[134]|r[34]|i[23]|d2|f1|h1|p3|x1e?|dl1|g4ad|p4de?|trn1n?|vt1|u-[36]tb1)\.|\.metal/;

export function* checkWindows({ file, isIntact }: UnderCheck): Iterable<Problem> {
  yield* checkLinuxImage(
    file.defaults.image,
    ['defaults'],
    'Remove it, and give each Windows node "os: windows".',
  );
  const mend = 'The proxy and the hops run Linux: remove it.';
  yield* checkLinuxImage(file.proxy.image, ['proxy'], mend);
  for (const [tenant, { jumphosts, nodes, user }] of Object.entries(file.tenants)) {
    for (const [index, hop] of typeof jumphosts === 'number' ? [] : jumphosts.entries()) {
      yield* checkLinuxImage(hop.image, ['tenants', tenant, 'jumphosts', index], mend);
    }
    for (const [name, node] of Object.entries(nodes)) {
      const path = ['tenants', tenant, 'nodes', name];
      if (node.address) continue;
      if (node.os === 'windows') yield* checkWindowsNode(node, path);
      else if (isIntact(...path, 'os')) yield* checkLinuxImage(node.image, path, 'Add "os: windows".');
    }
    if (Object.values(nodes).some(({ os, address }) => os === 'windows' && !address))
      yield* checkUser(user, ['tenants', tenant, 'user']);
  }
}

function* checkLinuxImage(image: Image | undefined, path: KeyPath, mend: string): Iterable<Problem> {
  if (presetOf(image) !== WINDOWS_PRESET) return;
  yield { path: [...path, 'image'], message: 'This is a Windows image, where Linux is expected.', mend };
}

function* checkWindowsNode(node: NodeSection, path: KeyPath): Iterable<Problem> {
  if ((presetOf(node.image) ?? WINDOWS_PRESET) !== WINDOWS_PRESET) {
    yield {
      path: [...path, 'image'],
      message: 'This is a Linux image, on a Windows node.',
      mend: `Remove it to get ${WINDOWS_PRESET}.`,
    };
  }
  if (node.size !== undefined && architectureOf(node.size) === 'arm64') {
    yield {
      path: [...path, 'size'],
      message: 'EC2 has no Windows for Arm.',
      mend: `Use an x86 type, such as ${WINDOWS_MACHINE.size}.`,
    };
  } else if (BIOS_ONLY.test(node.size ?? '') && (node.image === undefined || presetOf(node.image))) {
    yield {
      path: [...path, 'size'],
      message: `The ${WINDOWS_PRESET} image boots by UEFI, which this type does not have.`,
      mend: `Use a type that has it, such as ${WINDOWS_MACHINE.size}, or name an image that boots by BIOS.`,
    };
  }
  if (node.diskGb !== undefined && node.diskGb < MIN_DISK_GB) {
    yield {
      path: [...path, 'diskGb'],
      message: 'Windows does not fit on this disk.',
      mend: `Write ${MIN_DISK_GB} or more.`,
    };
  }
  if (node.packages.length > 0) {
    yield {
      path: [...path, 'packages'],
      message: 'hoplab installs packages on Linux only.',
      mend: 'Remove the key, and install them with Puppet or a playbook.',
    };
  }
  for (const [index, command] of node.bootCommands.entries()) {
    if (!/<\/powershell>/i.test(command)) continue;
    yield {
      path: [...path, 'bootCommands', index],
      message: '"</powershell>" would end the user data\'s script.',
      mend: 'Leave the tags out: the commands run as PowerShell already.',
    };
  }
}

function* checkUser(user: string, path: KeyPath): Iterable<Problem> {
  if (user === 'administrator' || user === 'guest') {
    yield { path, message: 'This name belongs to Windows.', mend: 'Choose another, such as "ansible".' };
  } else if (user.length > MAX_USER_LENGTH) {
    yield {
      path,
      message: `The tenant has a Windows node, where a user name has at most ${MAX_USER_LENGTH} characters.`,
      mend: `Shorten it by ${user.length - MAX_USER_LENGTH}.`,
    };
  }
}
