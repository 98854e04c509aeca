/** Where a node with dnf gets its agents. The defaults stay out of the Plan, so a lab's first such node changes no other. */
import type { RpmSource } from './schema/packages';

/** The Red Hat family has no agent of its own. On the node, `$platform` becomes `el/9` or `amazon/2023`. */
export const AGENT_RPM: RpmSource = {
  url: 'https://yum.voxpupuli.org/openvox8/$platform/$basearch',
  keyUrl: 'https://yum.voxpupuli.org/GPG-KEY-openvox.pub',
  signed: 'packages',
};

/** The name in that repository of Debian's agent. A name that the file chose is kept. */
export const AGENT_RPM_NAMES: ReadonlyMap<string, string> = new Map([['puppet-agent', 'openvox-agent']]);

/** Octopus's own tentacle.repo checks the index, which holds each package's digest. */
export const TENTACLE_RPM: RpmSource = {
  url: 'https://rpm.octopus.com/$basearch',
  keyUrl: 'https://rpm.octopus.com/public.key',
  signed: 'index',
};

/** By the name of the server. */
export const DEFAULT_RPM: Readonly<Partial<Record<string, RpmSource>>> = {
  puppet: AGENT_RPM,
  octopus: TENTACLE_RPM,
};
