import { DataAwsAmi } from '@cdktf/provider-aws/lib/data-aws-ami';
import { Instance } from '@cdktf/provider-aws/lib/instance';
import { Token } from 'cdktf';
import { Construct } from 'constructs';
import { hostConfig, keysConfig, USER_DATA_HEADER } from '../lib/boot/cloud-config';
import { imageKey } from '../lib/plan/images';
import { keyIds } from '../lib/plan/names';
import type { Plan } from '../lib/plan/types';
import { mapValues } from '../lib/records';
import { addressOf, dataAddressOf, expr, forEach, type Hcl, literal, local, named, objectOf } from './hcl';
import type { LabSecrets } from './lab-secrets';
import type { PrivateVpc } from './private-vpc';
import type { SecurityGroups } from './security-groups';
import { eachTags, tagsOf } from './tags';

export interface LabHostsProps {
  readonly plan: Plan;
  readonly network: PrivateVpc;
  readonly firewall: SecurityGroups;
  readonly secrets: LabSecrets;
}

/** The proxy, the hops and the nodes, all created in one wave. `HostSetup` makes them what they are. */
export class LabHosts extends Construct {
  /** One block, keyed by the Plan's host ids. */
  readonly instances: Instance;

  constructor(scope: Construct, id: string, { plan, network, firewall, secrets }: LabHostsProps) {
    super(scope, id);
    const specs = mapValues(plan.hosts, (host) => ({
      image: imageKey(host.image),
      size: host.size,
      diskGb: host.diskGb,
      subnet: host.subnet,
      group: host.group,
      address: host.address ?? '',
      tags: tagsOf(plan, host),
    }));

    this.instances = named(
      new Instance(this, 'hosts', {
        forEach: forEach(local(this, 'host_specs', literal(specs))),
        ami: expr(`lookup(${this.addImageLookup(plan)}, each.value.image, each.value.image)`),
        instanceType: expr('each.value.size'),
        subnetId: expr(`${addressOf(network.subnets)}[each.value.subnet].id`),
        privateIp: expr('each.value.address == "" ? null : each.value.address'),
        vpcSecurityGroupIds: [expr(`${addressOf(firewall.groups)}[each.value.group].id`)],
        userData: USER_DATA_HEADER + expr(`jsonencode(${this.addCloudConfigs(plan, secrets)}[each.key])`),
        userDataReplaceOnChange: true,
        metadataOptions: { httpEndpoint: 'enabled', httpTokens: 'required', httpPutResponseHopLimit: 1 },
        rootBlockDevice: {
          encrypted: true,
          volumeType: 'gp3',
          volumeSize: Token.asNumber(Token.asAny(expr('each.value.diskGb'))),
        },
        volumeTags: eachTags(),
        tags: eachTags(),
        // A newer image must not replace a running host.
        lifecycle: { ignoreChanges: ['ami'] },
      }),
    );
  }

  /** A map from `imageKey` to the newest image's id. An image given by its id is not in it. */
  private addImageLookup(plan: Plan): Hcl {
    const images = Object.values(plan.hosts).map(({ image }) => image);
    const filters = Object.fromEntries(
      images.filter((image) => !('id' in image)).map((image) => [imageKey(image), image]),
    );
    const found = named(
      new DataAwsAmi(this, 'images', {
        forEach: forEach(local(this, 'image_filters', literal(filters))),
        mostRecent: true,
        owners: [expr('each.value.owner')],
        filter: [
          { name: 'name', values: [expr('each.value.name')] },
          { name: 'architecture', values: [expr('each.value.architecture')] },
        ],
      }),
    );
    return local(this, 'image_ids', expr(`{ for key, image in ${dataAddressOf(found)} : key => image.id }`));
  }

  private addCloudConfigs(plan: Plan, secrets: LabSecrets): Hcl {
    const configs = local(this, 'host_configs', literal(mapValues(plan.hosts, hostConfig)));
    const firstBoot = `"${keyIds.firstBoot(expr('id'))}"`;
    const keys = objectOf(
      keysConfig({
        firstBootPrivate: expr(secrets.privateKey(firstBoot)),
        firstBootPublic: expr(secrets.publicKey(firstBoot)),
        operatorPublic: expr(secrets.publicKey(`"${keyIds.operator}"`)),
      }),
    );
    // One loop, because Terraform reads the whole block of keys again for each reference to it.
    return local(
      this,
      'cloud_configs',
      expr(`{ for id, config in ${configs} : id => merge(config, ${keys}) }`),
    );
  }
}
