import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { HoplabError } from '../lib/base/errors';
import { inJobImage, type Outcome, runInPod } from '../sandbox/loopback/pod';
import { freePort, type Sshd, startSshds } from '../sandbox/loopback/sshd';
import { compare, type Comparison, inScratchFolder } from './compare';

const HOSTS = 20;

/** An ad hoc command over five hops: in a pod, its tunnel's start included, against a ProxyJump for each host. */
export function benchJobs(): Promise<Comparison[]> {
  return inScratchFolder(async (folder) => {
    const [hops, nodes] = await Promise.all([
      startSshds(folder, 'hop', 5),
      startSshds(folder, 'node', HOSTS),
    ]);
    const inventory = nodes.map(
      ({ route, keyFile }) => `${route.name} ansible_ssh_private_key_file=${keyFile}\n`,
    );
    writeFileSync(join(folder, 'inventory'), inventory.join(''));
    // A new folder for ssh's control sockets each time, as in a new pod.
    const ansible = (...extra: string[]): string[] => [
      'env',
      `ANSIBLE_SSH_CONTROL_PATH_DIR=${mkdtempSync(join(folder, 'cp'))}`,
      ...[
        'ansible',
        'all',
        '-i',
        join(folder, 'inventory'),
        '-f',
        String(HOSTS),
        '-m',
        'raw',
        '-a',
        'true',
        ...extra,
      ],
    ];
    const pod = {
      hops: hops.map(({ route }) => route),
      nodes: nodes.map(({ route }) => ({ ...route, names: [route.name] })),
      socks: `127.0.0.1:${await freePort()}`,
    };
    const through = (jumps: readonly Sshd[]): (() => Promise<Outcome>) => {
      const config = writeJumpConfig(mkdtempSync(join(folder, 'ssh')), jumps, nodes);
      return () => inJobImage(ansible(`--ssh-common-args=-F ${config}`));
    };
    const [withJumps, direct] = [through(hops), through([])];
    const dropped = ({ stdout }: Outcome): number =>
      HOSTS - (stdout.match(/\| CHANGED \| rc=0/g)?.length ?? 0);
    let droppedByJumps = 0;
    try {
      const times = await compare(
        10,
        async () => {
          const outcome = await runInPod(folder, pod, ansible());
          if (dropped(outcome) > 0)
            throw new HoplabError(`The tunnel dropped hosts:\n${outcome.stdout}${outcome.stderr}`);
        },
        async () => (droppedByJumps += dropped(await withJumps())),
      );
      const title = `Ansible on ${HOSTS} hosts (none dropped; ProxyJump dropped ${droppedByJumps})`;
      return [
        { title, target: 0.35, ...times },
        { title: 'The same with no hop at all', ...(await compare(3, direct, withJumps)) },
      ];
    } finally {
      await Promise.all([...hops, ...nodes].map((sshd) => sshd.stop()));
    }
  });
}

/** Each host jumps through the hop before it, and the nodes through the last. */
export function writeJumpConfig(folder: string, hops: readonly Sshd[], nodes: readonly Sshd[]): string {
  const all = [...hops, ...nodes];
  const [config, knownHosts] = [join(folder, 'ssh_config'), join(folder, 'known_hosts')];
  const blocks = all.map(({ route: { name, address, port }, keyFile }, index) => {
    const jump = hops[Math.min(index, hops.length) - 1]?.route.name ?? 'none';
    return `Host ${name}\n HostName ${address}\n Port ${port}\n IdentityFile ${keyFile}\n HostKeyAlias ${name}\n ProxyJump ${jump}\n`;
  });
  writeFileSync(knownHosts, all.map(({ route }) => `${route.name} ${route.hostKeys[0]}`).join(''));
  writeFileSync(config, `UserKnownHostsFile ${knownHosts}\n${blocks.join('')}`);
  return config;
}
