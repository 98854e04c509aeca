import type { DiskManager } from '../types';
import { ask, run } from './run';

const scripts = ['disks'];

export const windowsDisks: DiskManager = {
  mountFault(mount) {
    if (/^[D-Z]$/.test(mount)) return undefined;
    return {
      message: mount.startsWith('/')
        ? 'Windows takes a drive letter.'
        : 'Windows keeps A, B and C for itself.',
      mend: 'Write a letter from D to Z.',
    };
  },

  async setUp(node, disks, seconds) {
    const text = 'Set-DataDisks $data.disks $data.seconds';
    await run(node, { task: 'set up its disks', scripts, text, data: { disks, seconds } });
  },

  async release(node, disk) {
    const text = 'Disconnect-DataDisk $data';
    await run(node, { task: `take its disk ${disk.name} offline`, scripts, text, data: disk });
  },

  async failure(node, disk) {
    const text = 'Write-Result @{ failure = Get-DataDiskFailure $data }';
    const job = { task: `check its disk ${disk.name}`, scripts, text, data: disk };
    return (await ask<{ failure: string }>(node, job)).failure || undefined;
  },
};
