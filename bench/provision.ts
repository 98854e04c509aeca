import { execFile } from 'node:child_process';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { stringify } from 'yaml';
import { HOPLAB_PROGRAM } from '../lib/base/package-files';
import { parseEnvironment } from '../lib/environment';
import { buildPlan } from '../lib/model/plan';
import { OWN_PROCESSES, type Sshd } from '../sandbox/loopback/sshd';
import { compare, type Comparison, inScratchFolder } from './compare';
import { writeJumpConfig } from './jobs';
import { writeLabs } from './labs';
import { LoopbackLab } from './loopback-lab';

const [HOPS, NODES] = [5, 20];

/** Each node has a /var of its own. */
const PLAYBOOK = [
  {
    hosts: 'web',
    gather_facts: false,
    tasks: [
      { file: { path: '/var/shop', state: 'directory' } },
      { copy: { content: 'This is {{ inventory_hostname }}.', dest: '/var/shop/index.html' } },
      { command: 'grep -q web /var/shop/index.html' },
    ],
  },
];

/** The whole of `hoplab provision`, against ansible-playbook with a ProxyJump for each host and as many forks. */
export function benchProvision(): Promise<Comparison[]> {
  return inScratchFolder(async (cwd) => {
    const playbook = join(cwd, 'site.yml');
    const shop = {
      slot: 1,
      jumphosts: HOPS,
      nodes: { web: { count: NODES } },
      provision: [{ playbook: '../site.yml' }],
    };
    const settings = { region: 'us-east-1', allowFrom: '198.51.100.7', tenants: { shop } };
    writeFileSync(playbook, stringify(PLAYBOOK));
    writeLabs(cwd, { dev: settings });
    const lab = new LoopbackLab(cwd);
    // Shared connections end with each run, so that none serves the next.
    const [unshare, ...flags] = OWN_PROCESSES;
    const run = (command: readonly string[], env = {}): Promise<unknown> =>
      promisify(execFile)(unshare, [...flags, ...command], { cwd, env: { ...lab.env, ...env } });
    try {
      await lab.deploy(
        buildPlan(parseEnvironment('dev', stringify(settings), join(cwd, 'environments', 'dev.yaml'))),
      );
      const named = (kind: string): Sshd[] =>
        [...lab.sshds]
          .filter(([id]) => id.includes(kind))
          .sort(([a], [b]) => a.localeCompare(b))
          .map(([, sshd]) => ({ ...sshd, keyFile: lab.key.file }));
      const through = (hops: readonly Sshd[]): string =>
        writeJumpConfig(mkdtempSync(join(cwd, 'ssh')), hops, named('/web'));
      const [jumps, direct] = [through(named('/hop')), through([])];
      writeFileSync(
        join(cwd, 'inventory'),
        ['[web]', ...named('/web').map(({ route }) => route.name)].join('\n'),
      );
      const ours = (): Promise<unknown> => run(['node', HOPLAB_PROGRAM, 'provision', 'dev']);
      const ansible = (config: string, pipelining: string) => (): Promise<unknown> =>
        run(
          [
            'ansible-playbook',
            '-i',
            'inventory',
            '-f',
            String(NODES),
            `--ssh-common-args=-F ${config}`,
            playbook,
          ],
          {
            ANSIBLE_PIPELINING: pipelining,
            // Twenty chains at once take longer to open than Ansible waits by default.
            ANSIBLE_TIMEOUT: '60',
          },
        );
      await ours();
      return [
        {
          title: `A playbook on ${NODES} nodes over ${HOPS} hops`,
          target: 0.6,
          ...(await compare(3, ours, ansible(jumps, '0'))),
        },
        {
          title: 'The same, with pipelining in the baseline too',
          ...(await compare(3, ours, ansible(jumps, '1'))),
        },
        {
          title: 'Ansible with pipelining and no hop at all, against the first baseline',
          ...(await compare(3, ansible(direct, '1'), ansible(jumps, '0'))),
        },
      ];
    } finally {
      await lab.stop();
    }
  });
}
