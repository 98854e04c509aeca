import * as z from 'zod';
import { suggest } from '../../../base/suggest';
import { type Preset, type PresetFacts, PRESETS } from '../systems';
import { instanceType } from './aws';
import { integer, matching, report, section, text, written } from './fields';
import { freeText } from './free-text';
import type { Entry } from './layout';

export const COREOS_PRESET = 'fedora-coreos';
const PRESET_NAMES = Object.keys(PRESETS) as Preset[];
const DEFAULT_PRESET = 'debian-13';

export type Image = { readonly preset: Preset } | { readonly id: string } | z.output<typeof imageBySearch>;
export type Machine = z.output<typeof defaultsSection>;
/** A section whose `machineKeys` have been laid over the defaults. */
export type WithMachine<Section> = Omit<Section, keyof Machine> & { readonly machine: Machine };

const DEFAULT_IMAGE: Image = { preset: DEFAULT_PRESET };
/** Canonical's images come with the agent of Session Manager. Debian's do not. */
const AGENT_IMAGE: Image = { preset: 'ubuntu-24.04' };

const imageByName = z
  .string()
  .transform((typed, context): Image => {
    const preset = PRESET_NAMES.find((name) => name === typed);
    if (preset) return { preset };
    if (/^ami-([0-9a-f]{8}|[0-9a-f]{17})$/.test(typed)) return { id: typed };
    return report(context, {
      message: 'An image is a preset, an AMI id, or { owner, name }.',
      mend: typed.startsWith('ami-')
        ? 'Write 8 or 17 hex digits after "ami-".'
        : suggest(typed, PRESET_NAMES),
    });
  })
  .meta({ anyOf: [{ enum: PRESET_NAMES }, { pattern: '^ami-' }] });

const imageOwner = matching(
  /^(\d{12}|self|amazon|aws-marketplace)$/,
  'Not an owner of images.',
  'Write a 12-digit account id, self, amazon or aws-marketplace.',
);

const imageBySearch = section({
  owner: text(imageOwner).describe(
    'The account that publishes the image, or self, amazon or aws-marketplace.',
  ),
  name: text(freeText).describe("The image's name. With * in it, the newest match is used."),
});

const size = text(instanceType).describe('The EC2 instance type.');
const image = z
  .union([written<Image, Preset | `ami-${string}`>(imageByName), imageBySearch])
  .describe('A preset, an AMI id, or { owner, name }.');
const diskGb = integer(8, 16384).describe('The size of the encrypted root disk, in GB.');

/** To be spread into each section that describes a host. */
export const machineKeys = { size: size.optional(), image: image.optional(), diskGb: diskGb.optional() };

export const defaultsSection = section({
  size: size.prefault('t3.micro'),
  image: image.prefault(DEFAULT_PRESET),
  diskGb: diskGb.prefault(8),
});

export function toMachine(own: Partial<Machine>, defaults: Machine): Machine {
  const { size = defaults.size, image = defaults.image } = own;
  const { diskGb = Math.max(defaults.diskGb, presetFactsOf(image)?.rootGb ?? 0) } = own;
  return { size, image, diskGb };
}

/** The proxy and the hops are hoplab's own hosts, so the lab's default image does not reach them. `entry` is for those that the operator dials. */
export function toServiceMachine(own: Partial<Machine>, defaults: Machine, entry?: Entry): Machine {
  return toMachine(own, { ...defaults, image: entry === 'ssm' ? AGENT_IMAGE : DEFAULT_IMAGE });
}

/** What the sections that describe a host take from their lab. */
export interface HostDefaults {
  readonly defaults: Machine;
  readonly entry: Entry;
}

export function presetOf(image: Image | undefined): Preset | undefined {
  return image && 'preset' in image ? image.preset : undefined;
}

/** Nothing is known of an image of the user's own. */
export function presetFactsOf(image: Image | undefined): PresetFacts | undefined {
  const preset = presetOf(image);
  return preset && PRESETS[preset];
}
