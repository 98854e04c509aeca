import { addressIn, prefixLength, UPLINK_RANGE } from '../addresses';
import type { Instance, Vpc } from '../aws/cloud';
import { portOf, renderFirewall, UPLINK } from './firewall';
import { addNamespace, ip, ROUTER_SETTINGS, runIn } from './namespaces';

const GUEST_DEVICE = 'ens5';
// The same on every port, so that a neighbour's ARP entry stays right when an instance is replaced.
const ROUTER_MAC = '02:00:00:00:00:01';

/** A VPC: a namespace that routes between its instances and holds their rules. */
export class Router {
  readonly uplinkAddress: string;
  private readonly internetPort: string;
  private rules = '';
  private published: readonly string[] = [];

  /** `serial` must be new for each router. */
  constructor(
    public vpc: Vpc,
    serial: number,
  ) {
    this.uplinkAddress = addressIn(UPLINK_RANGE, serial);
    this.internetPort = `vpc${serial}`;
  }

  async create(): Promise<void> {
    await addNamespace(this.vpc.id, this.uplinkAddress, this.internetPort, UPLINK);
    await runIn(this.vpc.id, ['sysctl', ...ROUTER_SETTINGS, 'net.ipv4.conf.all.proxy_arp=1']);
  }

  async remove(): Promise<void> {
    await ip([`link delete dev ${this.internetPort}`, `netns delete ${this.vpc.id}`]);
  }

  /** Puts the rules and public addresses of the running instances in force. */
  async update(vpc: Vpc, instances: readonly Instance[]): Promise<void> {
    this.vpc = vpc;
    const rules = renderFirewall(vpc, instances, this.uplinkAddress);
    if (rules === this.rules) return;
    await runIn(vpc.id, ['nft', '--file', '-'], rules);
    const published = instances.flatMap((instance) => instance.publicAddress ?? []);
    const withdrawn = this.published.filter((address) => !published.includes(address));
    await ip([
      // Unlike `delete`, `flush` does not mind if another VPC has taken the address meanwhile.
      ...withdrawn.map((address) => `route flush ${address}/32 dev ${this.internetPort}`),
      ...published.map(
        (address) => `route replace ${address}/32 via ${this.uplinkAddress} dev ${this.internetPort} onlink`,
      ),
    ]);
    this.published = published;
    this.rules = rules;
  }

  /** Makes the instance's namespace, set up as DHCP would on AWS. The router answers ARP for its neighbours. */
  async plug({ id, privateAddress, subnetCidr }: Instance): Promise<void> {
    const port = portOf(id);
    const gateway = addressIn(subnetCidr, 1);
    await ip([`netns add ${id}`]);
    await ip(
      [
        `link add name ${port} address ${ROUTER_MAC} type veth peer name ${GUEST_DEVICE} netns ${id}`,
        `ntable change name arp_cache dev ${port} proxy_delay 0`,
        `address add ${gateway}/32 dev ${port}`,
        `link set dev ${port} up`,
        `route add ${privateAddress}/32 dev ${port}`,
      ],
      this.vpc.id,
    );
    await ip(
      [
        'link set lo up',
        `address add ${privateAddress}/${prefixLength(subnetCidr)} dev ${GUEST_DEVICE}`,
        `link set dev ${GUEST_DEVICE} up`,
        `route add default via ${gateway}`,
      ],
      id,
    );
  }

  async unplug(instanceId: string): Promise<void> {
    // The kernel removes a namespace's devices only later, and a successor may want the address now.
    await ip([`link delete dev ${portOf(instanceId)}`], this.vpc.id);
    await ip([`netns delete ${instanceId}`]);
  }
}
