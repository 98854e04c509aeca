import { EbsVolume } from '@cdktf/provider-aws/lib/ebs-volume';
import type { Instance } from '@cdktf/provider-aws/lib/instance';
import { VolumeAttachment } from '@cdktf/provider-aws/lib/volume-attachment';
import { TerraformStack, Token } from 'cdktf';
import { Construct } from 'constructs';
import { disksOf } from '../lib/model/plan/disks';
import { REGISTRATION_VARIABLE } from '../lib/model/steps/variables';
import type { DiskHookInput } from '../lib/model/stored/node-hooks';
import { BLANK_TAG, DISK_TAG, DISKS_BLOCK } from '../lib/model/stored/resource-names';
import { addBlock, addressOf, expr, forEach, type Hcl, literal, local, localOnDemand } from './hcl';
import { hookProvisioner } from './hook-command';
import type { WithNetwork } from './private-vpc';
import type { WithPlan } from './props';
import { StateCheck } from './state-check';
import { eachTags, hostTags } from './tags';

export type DataDisksProps = WithPlan & WithNetwork;

/** The nodes' data disks. A volume refers to its subnet and not to its instance, so it outlives the instance. */
export class DataDisks extends Construct {
  /** One block, keyed by the disks' ids. */
  readonly volumes: EbsVolume;
  private readonly specs: Hcl;

  constructor(scope: Construct, id: string, { plan, network }: DataDisksProps) {
    super(scope, id);
    const specs = Object.values(plan.hosts).flatMap((host) =>
      disksOf(host).map(({ id: disk, sizeGb }): [string, object] => {
        const tags = { ...hostTags(plan, host), [DISK_TAG]: disk, [BLANK_TAG]: 'true' };
        return [disk, { host: host.id, subnet: host.subnet, sizeGb, tags }];
      }),
    );
    this.specs = local(this, 'disk_specs', literal(Object.fromEntries(specs)));
    const zoneOf = (spec: Hcl): Hcl => `${addressOf(network.subnets)}[${spec}.subnet].availability_zone`;
    this.volumes = addBlock(EbsVolume, this, DISKS_BLOCK, {
      forEach: forEach(this.specs),
      availabilityZone: expr(zoneOf('each.value')),
      size: Token.asNumber(Token.asAny(expr('each.value.sizeGb'))),
      type: 'gp3',
      encrypted: true,
      kmsKeyId: plan.kmsKey,
      tags: eachTags(),
      // Set-up changes this tag.
      lifecycle: { ignoreChanges: [`tags["${BLANK_TAG}"]`] },
    });
    this.addRelease(plan);
    this.addWarning(zoneOf(`${this.specs}[id]`));
  }

  /**
   * A list of the hosts that cannot have `volume_tags`, which would overwrite the tags of every attached volume.
   * A host stays on it when its last disk leaves, since the provider loses the root disk's tags on the way back.
   */
  rootTaggedHosts(): Hcl {
    const before = this.surveyed('rootTagged', '[]');
    return local(this, 'root_tagged', expr(`concat([for disk in ${this.specs} : disk.host], ${before})`));
  }

  /** Returns a map from each disk's id to its `Volume` in the Manifest. */
  attachTo(instances: Instance): () => Hcl {
    const scope = new Construct(this, 'attachments');
    const attachments = addBlock(VolumeAttachment, scope, DISKS_BLOCK, {
      forEach: forEach(this.specs),
      instanceId: expr(`${addressOf(instances)}[each.value.host].id`),
      volumeId: expr(`${addressOf(this.volumes)}[each.key].id`),
      deviceName: expr(`${this.surveyed('diskDevices')}[each.key]`),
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

  /**
   * The hook is on the volume itself, where it runs after the end of a node that leaves too. One of its own would
   * have to come before the hosts, and then nothing of the user's that has `create_before_destroy` could follow them.
   */
  private addRelease({ lab, region, role }: WithPlan['plan']): void {
    const input: DiskHookInput = {
      ...literal({ lab, region, role }),
      disk: expr('each.key'),
      volumeId: expr('self.id'),
    };
    const environment = { [REGISTRATION_VARIABLE]: JSON.stringify(input) };
    this.volumes.addOverride('provisioner', [
      hookProvisioner(this, 'release-disk', { when: 'destroy', environment }),
    ]);
  }

  /** A failed check is a warning at the end of Terraform's plan. `wantedZone` is that of the disk `id`. */
  private addWarning(wantedZone: Hcl): void {
    const lost = local(
      this,
      'lost_disks',
      expr(
        `join(", ", [for id, zone in ${this.surveyed('diskZones')} : id if zone != try(${wantedZone}, "")])`,
      ),
    );
    TerraformStack.of(this).addOverride('check.no_loss_of_data.assert', {
      condition: expr(`${lost} == ""`),
      error_message: `LOSS OF DATA: this deploy deletes these disks, with all that is on them: ${expr(lost)}`,
    });
  }

  private surveyed(field: 'diskDevices' | 'diskZones' | 'rootTagged', empty = '{}'): Hcl {
    return `jsondecode(${StateCheck.of(this)?.result(field) ?? `"${empty}"`})`;
  }
}
