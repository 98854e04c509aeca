/** Whether EC2 will launch the lab's hosts: each needs an image that fits its disk, and a type that its zone offers. */
import type { EC2, Image } from '@aws-sdk/client-ec2';
import { uniq, uniqBy } from 'es-toolkit';
import { when } from '../../base/records';
import { withEc2 } from '../../clients/aws/client';
import { failed, passed, type Verdict } from '../../lab/findings';
import type { Check } from '../../lab/findings/readiness';
import { changedIn, type Demands, type Machines } from '../../model/plan/demands';
import { imageKey } from '../../model/plan/images';
import type { Plan } from '../../model/plan/types';
import { defaultZones } from './zones';

export function machineChecks(demands: Demands, avoidedZone: Promise<string>, deployed?: Plan): Check[] {
  const [launched, resized] = [changedIn(demands, 'image', deployed), changedIn(demands, 'size', deployed)];
  return [
    ...when(launched.length, {
      name: 'images',
      run: () => withEc2(demands, (ec2) => checkImages(ec2, { ...demands, machines: launched })),
      remedy: 'allow ec2:DescribeImages',
    }),
    ...when(resized.length, {
      name: 'instance types',
      run: () =>
        withEc2(demands, async (ec2) =>
          checkTypes(ec2, { ...demands, machines: resized }, await avoidedZone),
        ),
      remedy: 'allow ec2:DescribeAvailabilityZones and ec2:DescribeInstanceTypeOfferings',
    }),
  ];
}

/** One failure for all that failed. */
function merged(verdicts: readonly Verdict[]): Verdict {
  const faults = verdicts.filter(({ status }) => status === 'failed');
  const all = (key: 'detail' | 'remedy'): unknown[] => uniq(faults.map((fault) => fault[key]));
  return faults.length === 0 ? passed() : failed(all('detail').join('\n'), all('remedy').join('; '));
}

async function newestImage(ec2: EC2, image: Machines['image']): Promise<Image | undefined> {
  const { owner, ...filters } = 'id' in image ? { owner: undefined, 'image-id': image.id } : image;
  const { Images = [] } = await ec2.describeImages({
    Owners: owner ? [owner] : undefined,
    IncludeDeprecated: 'id' in image,
    Filters: Object.entries(filters).map(([Name, value]) => ({ Name, Values: [String(value)] })),
  });
  return Images.sort((a, b) => String(a.CreationDate).localeCompare(String(b.CreationDate))).at(-1);
}

async function checkImages(ec2: EC2, { machines, region }: Demands): Promise<Verdict> {
  const images = uniqBy(machines, ({ image }) => imageKey(image)).map(
    async ({ image }) => [imageKey(image), await newestImage(ec2, image)] as const,
  );
  const found = new Map(await Promise.all(images));
  return merged(
    machines.map(({ ids: [id], image, diskGb }) => {
      const key = imageKey(image);
      const { Name, RootDeviceName, BlockDeviceMappings = [] } = found.get(key) ?? {};
      if (!found.get(key))
        return failed(
          `${region} has no image ${key} for ${id}`,
          'name an image that this account can launch there',
        );
      const root = BlockDeviceMappings.find(({ DeviceName }) => DeviceName === RootDeviceName);
      const rootGb = root?.Ebs?.VolumeSize ?? 0;
      if (diskGb >= rootGb) return passed();
      return failed(
        `${id} has a disk of ${diskGb} GB, and its image ${Name} takes ${rootGb}`,
        `give each host with that image "diskGb: ${rootGb}" or more`,
      );
    }),
  );
}

async function checkTypes(ec2: EC2, { machines, region, zones }: Demands, avoided: string): Promise<Verdict> {
  const [names, { InstanceTypeOfferings = [] }] = await Promise.all([
    typeof zones === 'number' ? defaultZones(ec2, avoided) : zones,
    ec2.describeInstanceTypeOfferings({
      LocationType: 'availability-zone',
      Filters: [{ Name: 'instance-type', Values: uniq(machines.map(({ size }) => size)) }],
    }),
  ]);
  return merged(
    machines.map(({ ids: [id], size, zone }) => {
      const offering = InstanceTypeOfferings.filter(({ InstanceType }) => InstanceType === size)
        .map(({ Location }) => Location)
        .sort();
      if (offering.includes(names[zone])) return passed();
      const others = offering.length > 0 ? `, or list in "zones" only some of ${offering.join(', ')}` : '';
      return failed(
        `${id} is a ${size}, which ${offering.length > 0 ? names[zone] : region} does not offer`,
        `choose another size${others}`,
      );
    }),
  );
}
