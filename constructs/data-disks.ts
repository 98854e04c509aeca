import { EbsVolume } from '@cdktf/provider-aws/lib/ebs-volume';
import type { Instance } from '@cdktf/provider-aws/lib/instance';
import { VolumeAttachment } from '@cdktf/provider-aws/lib/volume-attachment';
import { Token } from 'cdktf';
import { Construct } from 'constructs';
import { assignDevices, disksIn, disksOf } from '../lib/model/plan/disks';
import { BLANK_TAG, DISK_TAG, DISKS_BLOCK } from '../lib/model/stored/resource-names';
import { addBlock, addressOf, expr, forEach, type Hcl, literal, local, localOnDemand } from './hcl';
import type { WithNetwork } from './private-vpc';
import type { WithPlan } from './props';
import { eachTags, hostTags } from './tags';

export type DataDisksProps = WithPlan & WithNetwork;

/** The nodes' data disks. A volume refers to its subnet and not to its instance, so it outlives the instance. */
export class DataDisks extends Construct {
  /** One block, keyed by the disks' ids. */
  readonly volumes: EbsVolume;
  private readonly specs: Hcl;
  private readonly devices: Hcl;

  constructor(scope: Construct, id: string, { plan, network }: DataDisksProps) {
    super(scope, id);
    const specs = Object.values(plan.hosts).flatMap((host) =>
      disksOf(host).map(({ id: disk, sizeGb }): [string, object] => {
        const tags = { ...hostTags(plan, host), [DISK_TAG]: disk, [BLANK_TAG]: 'true' };
        return [disk, { host: host.id, subnet: host.subnet, sizeGb, tags }];
      }),
    );
    this.specs = local(this, 'disk_specs', literal(Object.fromEntries(specs)));
    const ids = disksIn(plan).map((disk) => disk.id);
    this.devices = local(this, 'disk_devices', assignDevices(ids, {}));
    this.volumes = addBlock(EbsVolume, this, DISKS_BLOCK, {
      forEach: forEach(this.specs),
      availabilityZone: expr(`${addressOf(network.subnets)}[each.value.subnet].availability_zone`),
      size: Token.asNumber(Token.asAny(expr('each.value.sizeGb'))),
      type: 'gp3',
      encrypted: true,
      kmsKeyId: plan.kmsKey,
      tags: eachTags(),
      // Set-up changes this tag.
      lifecycle: { ignoreChanges: [`tags["${BLANK_TAG}"]`] },
    });
  }

  /** Returns a map from each disk's id to its `Volume` in the Manifest. */
  attachTo(instances: Instance): () => Hcl {
    const scope = new Construct(this, 'attachments');
    const attachments = addBlock(VolumeAttachment, scope, DISKS_BLOCK, {
      forEach: forEach(this.specs),
      instanceId: expr(`${addressOf(instances)}[each.value.host].id`),
      volumeId: expr(`${addressOf(this.volumes)}[each.key].id`),
      deviceName: expr(`${this.devices}[each.key]`),
      // Detaching a mounted volume hangs or corrupts it. An instance that ends shuts down first, and then lets it go.
      skipDestroy: true,
    });
    return localOnDemand(
      this,
      'volume_facts',
      expr(
        `{ for id, attached in ${addressOf(attachments)} : id => { id = attached.volume_id, device = attached.device_name } }`,
      ),
    );
  }
}
