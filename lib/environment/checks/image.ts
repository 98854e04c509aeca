/** Refuses preset images on hosts that they cannot serve. An image of the user's own is taken on trust. */
import { partitionOf } from '../../model/plan/partition';
import type { EnvironmentFile } from '../../model/settings/schema/environment';
import { COREOS_PRESET, presetOf } from '../../model/settings/schema/machine';
import type { NodeSection } from '../../model/settings/schema/node';
import { DEFAULT_OS, factsOf, PRESETS } from '../../model/settings/systems';
import type { Image } from '../../model/settings/types';
import type { Problem } from '../problems';
import type { KeyPath } from '../source-tree';
import type { UnderCheck } from './types';

const WITHOUT_AGENT = ['debian-13', 'debian-12', COREOS_PRESET];

interface Place {
  readonly path: KeyPath;
  readonly image?: Image;
  /** Whether the operator dials it. */
  readonly isEntry?: boolean;
  readonly node?: NodeSection;
}

export function* checkImages({ file, isIntact }: UnderCheck): Iterable<Problem> {
  for (const { path, image, isEntry, node } of placesIn(file)) {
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
    } else if (isEntry && file.entry === 'ssm' && WITHOUT_AGENT.includes(preset ?? '')) {
      yield {
        path: [...path, 'image'],
        message: "Entry ssm takes Session Manager's agent, which this image lacks.",
        mend: 'Remove this key to get Ubuntu, or name an image of your own that has the agent.',
      };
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

function placesIn({ defaults, proxy, registry, openshift, tenants }: EnvironmentFile): Place[] {
  return [
    { path: ['defaults'], image: defaults.image },
    { path: ['proxy'], image: proxy.image, isEntry: true },
    { path: ['registry'], image: registry?.image, isEntry: true },
    { path: ['openshift', 'installer'], image: openshift?.installer.image, isEntry: true },
    ...Object.entries(tenants).flatMap(([tenant, { jumphosts, nodes }]) => [
      ...(typeof jumphosts === 'number' ? [] : jumphosts).map(({ image }, index) => ({
        path: ['tenants', tenant, 'jumphosts', index],
        image,
        isEntry: index === 0,
      })),
      ...Object.entries(nodes).map(([name, node]) => ({
        path: ['tenants', tenant, 'nodes', name],
        image: node.image,
        node,
      })),
    ]),
  ];
}
