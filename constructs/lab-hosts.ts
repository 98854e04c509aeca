import { DataAwsAmi } from '@cdktf/provider-aws/lib/data-aws-ami';
import { Instance } from '@cdktf/provider-aws/lib/instance';
import { Token } from 'cdktf';
import { Construct } from 'constructs';
import { type BootKeys, hostConfig, keysConfig, USER_DATA_HEADER } from '../lib/boot/cloud-config';
import { windowsBootstrap } from '../lib/boot/user-data';
import { imageKey } from '../lib/plan/images';
import { keyIds } from '../lib/plan/names';
import type { Host, Plan } from '../lib/plan/types';
import { keyBy, mapValues } from '../lib/records';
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
        userData: expr(`${this.addUserData(plan, secrets)}[each.key]`),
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

  /** A map from host id to user data. */
  private addUserData(plan: Plan, { publicKeys, privateKeys }: LabSecrets): Hcl {
    const hostsOn = (os: Host['os']): Record<string, Host> =>
      keyBy(
        Object.values(plan.hosts).filter((host) => host.os === os),
        (host) => host.id,
      );
    const firstBoot = (id: string): Hcl => `"${keyIds.firstBoot(id)}"`;
    const keysOf = (id: string): Omit<BootKeys, 'firstBootPrivate'> => ({
      firstBootPublic: expr(`${publicKeys}[${firstBoot(id)}]`),
      operatorPublic: expr(`${publicKeys}["${keyIds.operator}"]`),
    });

    const configs = local(this, 'host_configs', literal(mapValues(hostsOn('linux'), hostConfig)));
    const keys = objectOf(
      keysConfig({
        ...keysOf(expr('id')),
        firstBootPrivate: expr(`${privateKeys}[${firstBoot(expr('id'))}]`),
      }),
    );
    const linux = `{ for id, config in ${configs} : id => join("", [${JSON.stringify(USER_DATA_HEADER)}, jsonencode(merge(config, ${keys}))]) }`;
    const windows = local(
      this,
      'host_scripts',
      mapValues(hostsOn('windows'), (host) =>
        windowsBootstrap(host, {
          ...keysOf(host.id),
          firstBootPrivateBase64: expr(`base64encode(${privateKeys}[${firstBoot(host.id)}])`),
        }),
      ),
    );
    return local(this, 'user_data', expr(`merge(${linux}, ${windows})`));
  }
}
