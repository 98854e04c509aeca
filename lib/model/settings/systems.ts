/** What the settings and the Plan know of each operating system. What it does is in lib/hosts/systems. */

/** Windows fetches a root certificate that it lacks from here, over plain HTTP and with no proxy password. */
export const WINDOWS_ROOTS = 'ctldl.windowsupdate.com';

const DEBIAN = '136693071363';
const CANONICAL = '099720109477';
const FEDORA = '125523088429';
const ROCKY = '792107900819';
const ALMA = '764336703387';
export const RED_HAT = '309956199498';

export interface PresetFacts {
  /** `<arch>` stands for amd64 or arm64. The search also filters by architecture, so a name may leave it open. */
  readonly filter: { readonly owner: string; readonly name: string; readonly description?: string };
  /** The size of its own disk, below which EC2 refuses the instance. @default no more than its system always gets */
  readonly rootGb?: number;
  /** @default false */
  readonly usesDnf?: boolean;
  /** Whether SELinux starts out enforcing. @default false */
  readonly enforcesSeLinux?: boolean;
  /** Whether it comes with the agent of Session Manager. @default false */
  readonly hasSsmAgent?: boolean;
}

const ENTERPRISE_LINUX = { usesDnf: true, enforcesSeLinux: true, rootGb: 10 } as const;

export interface OsFacts<Name = Preset> {
  readonly label: string;
  readonly images: Readonly<Record<string, PresetFacts>>;
  /** A node's default. Of the lab's `defaults` only a larger disk carries over, unless this is `lab`. */
  readonly machine: 'lab' | { size: string; image: { preset: Name }; diskGb: number };
  /** How Ansible logs in. WinRM takes a password and a tunnel, and is the only way to an existing node. */
  readonly connection: 'ssh' | 'winrm';
  readonly takesPackages: boolean;
  /** Whether `domainJoin` and `kerberos` apply to it. */
  readonly joinsDomain: boolean;
  /** Which setting of an agent names its download. An image can bring a package, but not an installer. */
  readonly agentsFrom: 'apt' | 'msi' | 'own repository';
  /** The domains that it calls by itself. */
  readonly domains: readonly string[];
  /** Whether AWS charges for it on top of the instance. */
  readonly hasLicenceFee: boolean;
}

const FACTS = {
  linux: {
    label: 'Linux',
    images: {
      'debian-13': { filter: { owner: DEBIAN, name: 'debian-13-<arch>-*' } },
      'debian-12': { filter: { owner: DEBIAN, name: 'debian-12-<arch>-*' } },
      'ubuntu-24.04': {
        filter: { owner: CANONICAL, name: 'ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-<arch>-server-*' },
        hasSsmAgent: true,
      },
      'ubuntu-22.04': {
        filter: { owner: CANONICAL, name: 'ubuntu/images/hvm-ssd/ubuntu-jammy-22.04-<arch>-server-*' },
        hasSsmAgent: true,
      },
      'rocky-9': { ...ENTERPRISE_LINUX, filter: { owner: ROCKY, name: 'Rocky-9-EC2-Base-9.*' } },
      'alma-9': { ...ENTERPRISE_LINUX, filter: { owner: ALMA, name: 'AlmaLinux OS 9.*' }, hasSsmAgent: true },
      // The name leaves out the betas, and the images for a subscription of one's own.
      'rhel-9': { ...ENTERPRISE_LINUX, filter: { owner: RED_HAT, name: 'RHEL-9.*_HVM-*-Hourly2-GP3' } },
      // The name leaves out the minimal images, and those for ECS.
      'amazon-linux-2023': {
        filter: { owner: 'amazon', name: 'al2023-ami-2023.*-kernel-*' },
        usesDnf: true,
        hasSsmAgent: true,
      },
      // The name alone also matches the testing and next streams.
      'fedora-coreos': {
        filter: { owner: FEDORA, name: 'fedora-coreos-*', description: 'Fedora CoreOS stable *' },
        rootGb: 10,
      },
    },
    machine: 'lab',
    connection: 'ssh',
    takesPackages: true,
    joinsDomain: false,
    agentsFrom: 'apt',
    domains: [],
    hasLicenceFee: false,
  },
  windows: {
    label: 'Windows',
    images: {
      'windows-2025': {
        filter: { owner: 'amazon', name: 'Windows_Server-2025-English-Full-Base-*' },
        hasSsmAgent: true,
      },
    },
    machine: { size: 't3.medium', image: { preset: 'windows-2025' }, diskGb: 50 },
    connection: 'winrm',
    takesPackages: false,
    joinsDomain: true,
    agentsFrom: 'msi',
    domains: [WINDOWS_ROOTS],
    hasLicenceFee: true,
  },
} as const satisfies Record<string, OsFacts<string>>;

export type Os = keyof typeof FACTS;
export type Preset = { [Each in Os]: keyof (typeof FACTS)[Each]['images'] }[Os];

export const OS_NAMES = Object.keys(FACTS) as Os[];
/** That of the hops, of the shared hosts, and of a node that names none. */
export const DEFAULT_OS = 'linux';

export const factsOf = ({ os }: { readonly os: Os }): OsFacts => FACTS[os];
export const usesWinRm = (host: { readonly os: Os }): boolean => factsOf(host).connection === 'winrm';

export const PRESETS = Object.fromEntries(
  OS_NAMES.flatMap((os) =>
    Object.entries(factsOf({ os }).images).map(([name, facts]) => [name, { os, ...facts }]),
  ),
) as Record<Preset, PresetFacts & { os: Os }>;
