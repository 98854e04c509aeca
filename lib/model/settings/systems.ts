/** What the settings and the Plan know of each operating system. What it does is in lib/hosts/systems. */

/** Windows fetches a root certificate that it lacks from here, over plain HTTP and with no proxy password. */
export const WINDOWS_ROOTS = 'ctldl.windowsupdate.com';

const DEBIAN = '136693071363';
const CANONICAL = '099720109477';
const FEDORA = '125523088429';

export interface OsFacts<Name = Preset> {
  readonly label: string;
  /** Its presets. `<arch>` stands for amd64 or arm64. */
  readonly images: Readonly<Record<string, { owner: string; name: string; description?: string }>>;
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
      'debian-13': { owner: DEBIAN, name: 'debian-13-<arch>-*' },
      'debian-12': { owner: DEBIAN, name: 'debian-12-<arch>-*' },
      'ubuntu-24.04': {
        owner: CANONICAL,
        name: 'ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-<arch>-server-*',
      },
      // The name alone also matches the testing and next streams.
      'fedora-coreos': { owner: FEDORA, name: 'fedora-coreos-*', description: 'Fedora CoreOS stable *' },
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
    images: { 'windows-2025': { owner: 'amazon', name: 'Windows_Server-2025-English-Full-Base-*' } },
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
    Object.entries(factsOf({ os }).images).map(([name, filter]) => [name, { os, filter }]),
  ),
) as Record<Preset, { os: Os; filter: OsFacts['images'][string] }>;
