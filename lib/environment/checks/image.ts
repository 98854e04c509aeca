/** Refuses preset images on hosts that they cannot serve. An image of the user's own is taken on trust. */
import { partitionOf } from '../../model/plan/partition';
import type { EnvironmentFile } from '../../model/settings/schema/environment';
import { COREOS_PRESET, presetFactsOf, presetOf } from '../../model/settings/schema/machine';
import type { NodeSection } from '../../model/settings/schema/node';
import { DEFAULT_OS, factsOf, PRESETS } from '../../model/settings/systems';
import type { Image } from '../../model/settings/types';
import type { Problem } from '../problems';
import type { KeyPath } from '../source-tree';
import type { UnderCheck } from './types';

/** Their set-up uses Debian's names for packages, accounts and files. */
const NEED_APT = ['proxy', 'registry', 'openshift'];

interface Place {
  readonly path: KeyPath;
  readonly image?: Image;
  readonly diskGb?: number;
  /** Whether the operator dials it. */
  readonly isEntry?: boolean;
  readonly node?: NodeSection;
}

export function* checkImages({ file, isIntact }: UnderCheck): Iterable<Problem> {
  for (const place of placesIn(file)) {
    const { path, image, isEntry, node } = place;
    const { label, images, machine } = factsOf(node ?? { os: DEFAULT_OS });
    // A host with no image takes that of its system, or else that of `defaults`.
    const preset = presetOf(image ?? (machine === 'lab' ? undefined : machine.image));
    if (preset && !(preset in images) && !node?.address && isIntact(...path, 'os')) {
      const { os } = PRESETS[preset];
      const meant = factsOf({ os }).label;
      const forNode = machine === 'lab' ? `Add "os: ${os}".` : `Remove it to get ${machine.image.preset}.`;
      const forOthers =
        path[0] === 'defaults'
          ? `Remove it, and give each ${meant} node "os: ${os}".`
          : `The hops and the shared hosts run ${label}: remove it.`;
      yield {
        path: [...path, 'image'],
        message: `This is a ${meant} image, where ${label} is expected.`,
        mend: node ? forNode : forOthers,
      };
    } else if (preset === COREOS_PRESET && path[0] !== 'proxy') {
      yield {
        path: [...path, 'image'],
        message: 'Only the proxy can run Fedora CoreOS, which has no cloud-init and no Python.',
        mend: 'Use another image.',
      };
    } else if (partitionOf(file.region) !== 'aws' && preset && PRESETS[preset].filter.owner !== 'amazon') {
      yield {
        path: [...path, 'image'],
        message: `hoplab does not know who publishes its ${label} images in ${file.region}, which is in another partition of AWS.`,
        mend: 'Name an image by its id, or by its owner and name there.',
      };
    } else if (preset && PRESETS[preset].usesDnf && NEED_APT.some((key) => key === path[0])) {
      yield {
        path: [...path, 'image'],
        message: `Only nodes and hops can run ${preset}. hoplab sets this host up with Debian's packages.`,
        mend: 'Remove this key, or use a Debian or Ubuntu image.',
      };
    } else if (isEntry && file.entry === 'ssm' && preset && !PRESETS[preset].hasSsmAgent) {
      yield {
        path: [...path, 'image'],
        message: "Entry ssm takes Session Manager's agent, which this image lacks.",
        mend: 'Remove this key to get Ubuntu, or name an image of your own that has the agent.',
      };
    } else if (!node?.address && isIntact(...path, 'image') && (image ?? isIntact('defaults', 'image'))) {
      const inherited = machine === 'lab' ? file.defaults.image : machine.image;
      yield* checkFit(place, image ?? (node && inherited));
    }
  }
  if (file.proxy.container !== undefined && presetOf(file.proxy.image) !== COREOS_PRESET) {
    yield {
      path: ['proxy', 'container'],
      message: 'squid runs in a container only on Fedora CoreOS.',
      mend: `Add "image: ${COREOS_PRESET}", or remove this key.`,
    };
  }
}

/** `image` is the one that the host gets, wherever the file names it. */
function* checkFit({ path, diskGb, node }: Place, image: Image | undefined): Iterable<Problem> {
  const { rootGb = 0, enforcesSeLinux } = presetFactsOf(image) ?? {};
  if (diskGb !== undefined && diskGb < rootGb) {
    yield {
      path: [...path, 'diskGb'],
      message: `The image ${presetOf(image)} takes a root disk of at least ${rootGb} GB.`,
      mend: `Write ${rootGb} or more, or remove this key.`,
    };
  }
  if (enforcesSeLinux && node && node.sshPort !== 22) {
    yield {
      path: [...path, 'sshPort'],
      message: `On ${presetOf(image)}, SELinux keeps sshd on port 22, and the image may lack semanage to change that.`,
      mend: 'Remove this key, or name an image of your own that has semanage.',
    };
  }
}

function placesIn({ defaults, proxy, registry, openshift, tenants }: EnvironmentFile): Place[] {
  return [
    { path: ['defaults'], image: defaults.image },
    { path: ['proxy'], image: proxy.image, diskGb: proxy.diskGb, isEntry: true },
    { path: ['registry'], image: registry?.image, isEntry: true },
    { path: ['openshift', 'installer'], image: openshift?.installer.image, isEntry: true },
    ...Object.entries(tenants).flatMap(([tenant, { jumphosts, nodes }]) => [
      ...(typeof jumphosts === 'number' ? [] : jumphosts).map(({ image, diskGb }, index) => ({
        path: ['tenants', tenant, 'jumphosts', index],
        image,
        diskGb,
        isEntry: index === 0,
      })),
      ...Object.entries(nodes).map(([name, node]) => ({
        path: ['tenants', tenant, 'nodes', name],
        image: node.image,
        diskGb: node.diskGb,
        node,
      })),
    ]),
  ];
}
