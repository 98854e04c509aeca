import { Lb } from '@cdktf/provider-aws/lib/lb';
import { LbListener } from '@cdktf/provider-aws/lib/lb-listener';
import { LbTargetGroup } from '@cdktf/provider-aws/lib/lb-target-group';
import { LbTargetGroupAttachment } from '@cdktf/provider-aws/lib/lb-target-group-attachment';
import { VpcEndpoint } from '@cdktf/provider-aws/lib/vpc-endpoint';
import { VpcEndpointService } from '@cdktf/provider-aws/lib/vpc-endpoint-service';
import type { TerraformResource } from 'cdktf';
import { Construct } from 'constructs';
import { get } from '../lib/base/records';
import { BALANCER_ADDRESS } from '../lib/model/plan/addresses';
import { EGRESS_SUBNET, GROUPS, PROXY } from '../lib/model/plan/names';
import { PROXY_PORT } from '../lib/model/plan/ports';
import { BALANCER_PREFIX } from '../lib/model/stored/resource-names';
import { addBlock, addressOf, expr } from './hcl';
import { endpointConfig, type InterfaceEndpointsProps } from './interface-endpoints';
import type { WithHosts } from './lab-hosts';
import { tagsOf } from './tags';

export type PrivateLinkProps = InterfaceEndpointsProps & WithHosts;

/** The way from an endpoint in the lab's VPC to squid in its own. Nothing can call back along it. */
export class PrivateLink extends Construct {
  /** What must be in place for a client to reach squid. */
  readonly resources: readonly TerraformResource[] = [];

  constructor(
    scope: Construct,
    id: string,
    private readonly props: PrivateLinkProps,
  ) {
    super(scope, id);
    const { plan, network, firewall } = props;
    if (!network.egressVpc) return;
    const tags = tagsOf(plan, { id: GROUPS.balancer });
    const balancer = addBlock(Lb, this, 'balancer', {
      namePrefix: BALANCER_PREFIX,
      loadBalancerType: 'network',
      internal: true,
      subnetMapping: [{ subnetId: network.subnetId(EGRESS_SUBNET), privateIpv4Address: BALANCER_ADDRESS }],
      securityGroups: [firewall.groupId(GROUPS.balancer)],
      // The endpoint's own group decides who may call.
      enforceSecurityGroupInboundRulesOnPrivateLinkTraffic: 'off',
      tags,
    });
    const service = addBlock(VpcEndpointService, this, 'squid_service', {
      // With no allowed principal, only this account can make an endpoint for it.
      acceptanceRequired: false,
      networkLoadBalancerArns: [balancer.arn],
      tags,
    });
    const endpoint = addBlock(VpcEndpoint, this, PROXY, {
      ...endpointConfig(props, get(plan.endpoints, PROXY)),
      serviceName: service.serviceName,
    });
    const vpcId = network.egressVpc.id;
    const ports = { squid: PROXY_PORT, ...plan.proxy?.servicePorts };
    this.resources = [
      endpoint,
      ...Object.entries(ports).flatMap(([name, port]) =>
        this.forwardToSquid(name, { port, protocol: 'TCP', tags }, balancer, vpcId),
      ),
    ];
  }

  private forwardToSquid(
    name: string,
    tcp: { port: number; protocol: string; tags: Record<string, string> },
    balancer: Lb,
    vpcId: string,
  ): TerraformResource[] {
    const targets = addBlock(LbTargetGroup, this, `${name}_targets`, {
      ...tcp,
      namePrefix: BALANCER_PREFIX,
      vpcId,
      deregistrationDelay: '0',
      healthCheck: { protocol: 'TCP', interval: 10, healthyThreshold: 2 },
    });
    return [
      addBlock(LbTargetGroupAttachment, this, `${name}_target`, {
        targetGroupArn: targets.arn,
        targetId: expr(`${addressOf(this.props.hosts.instances)}["${PROXY}"].id`),
      }),
      addBlock(LbListener, this, `${name}_listener`, {
        ...tcp,
        loadBalancerArn: balancer.arn,
        defaultAction: [{ type: 'forward', targetGroupArn: targets.arn }],
      }),
    ];
  }
}
