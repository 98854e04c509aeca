import { VpcEndpoint, type VpcEndpointConfig } from '@cdktf/provider-aws/lib/vpc-endpoint';
import { Construct } from 'constructs';
import { keyBy, mapValues } from 'es-toolkit';
import { ENDPOINTS_SUBNET, PROXY } from '../lib/model/plan/names';
import type { InterfaceEndpoint } from '../lib/model/plan/types';
import { addBlock, addressOf, token } from './hcl';
import type { WithNetwork } from './private-vpc';
import type { WithPlan } from './props';
import type { WithFirewall } from './security-groups';
import { tagsOf } from './tags';

export type InterfaceEndpointsProps = WithPlan & WithNetwork & WithFirewall;

/** AWS's own services inside the VPC, under their usual names. */
export class InterfaceEndpoints extends Construct {
  /** By service. */
  readonly endpoints: Readonly<Record<string, VpcEndpoint>>;

  constructor(scope: Construct, id: string, props: InterfaceEndpointsProps) {
    super(scope, id);
    const { endpoints, region } = props.plan;
    const services = keyBy(
      Object.values(endpoints).filter(({ id }) => id !== PROXY),
      ({ id }) => id,
    );
    this.endpoints = mapValues(services, (endpoint, service) =>
      addBlock(VpcEndpoint, this, service, {
        ...endpointConfig(props, endpoint),
        serviceName: `com.amazonaws.${region}.${service}`,
        privateDnsEnabled: true,
      }),
    );
  }

  /** Each one's name that does not depend on private DNS. */
  dnsNames(): Record<string, string> {
    return mapValues(this.endpoints, (endpoint) =>
      token(this, `${addressOf(endpoint)}.dns_entry[0].dns_name`),
    );
  }
}

export function endpointConfig(
  { plan, network, firewall }: InterfaceEndpointsProps,
  { id, address, group }: InterfaceEndpoint,
): VpcEndpointConfig {
  const subnetId = network.subnetId(ENDPOINTS_SUBNET);
  return {
    vpcId: network.vpc.id,
    vpcEndpointType: 'Interface',
    subnetIds: [subnetId],
    subnetConfiguration: [{ subnetId, ipv4: address }],
    securityGroupIds: [firewall.groupId(group)],
    tags: tagsOf(plan, { id: `${id}-endpoint` }),
  };
}
