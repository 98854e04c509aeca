import { EgressOnlyInternetGateway } from '@cdktf/provider-aws/lib/egress-only-internet-gateway';
import { InternetGateway } from '@cdktf/provider-aws/lib/internet-gateway';
import { Route, type RouteConfig } from '@cdktf/provider-aws/lib/route';
import { RouteTable } from '@cdktf/provider-aws/lib/route-table';
import { RouteTableAssociation } from '@cdktf/provider-aws/lib/route-table-association';
import type { TerraformResource } from 'cdktf';
import { Construct } from 'constructs';
import { mapValues, uniq } from 'es-toolkit';
import { get } from '../lib/base/records';
import { defaultRoutes, INTERNET } from '../lib/model/plan/layout';
import type { Subnet } from '../lib/model/plan/types';
import { addBlock, addressOf, expr, forEach, local } from './hcl';
import type { WithNetwork } from './private-vpc';
import type { WithPlan } from './props';
import { tagsOf } from './tags';

export interface WithRouting {
  /** The route tables and gateways. */
  readonly routing: Routing;
}

export type RoutingProps = WithPlan & WithNetwork;

/** Route tables and gateways. There is no NAT gateway, so no private subnet has a default route for IPv4. */
export class Routing extends Construct {
  /** By the Plan's table names. Only those in use, and always `private`. */
  readonly tables: Readonly<Record<string, RouteTable>>;
  /** What must be in place for packets to flow. */
  readonly resources: readonly TerraformResource[];
  readonly internetGateways: InternetGateway[] = [];

  constructor(
    scope: Construct,
    id: string,
    private readonly props: RoutingProps,
  ) {
    super(scope, id);
    const names = uniq<Subnet['table']>([
      'private',
      ...Object.values(props.plan.subnets).map(({ table }) => table),
    ]);
    this.tables = Object.fromEntries(names.map((name) => [name, this.addTable(name)]));
    this.resources = [...names.flatMap((name) => this.addDefaultRoutes(name)), this.associate()];
  }

  private vpcIdOf(table: Subnet['table']): string {
    const { vpc, egressVpc = vpc } = this.props.network;
    return (table === 'egress' ? egressVpc : vpc).id;
  }

  private addTable(id: Subnet['table']): RouteTable {
    return addBlock(RouteTable, this, id, { vpcId: this.vpcIdOf(id), tags: tagsOf(this.props.plan, { id }) });
  }

  private addDefaultRoutes(table: Subnet['table']): Route[] {
    const destinations = defaultRoutes(this.props.plan, table);
    if (destinations.length === 0) return [];
    const target = this.addGateway(table);
    const name = table === 'public' ? 'internet' : `${table}_internet`;
    return destinations.map((range) =>
      addBlock(Route, this, range === INTERNET.ipv4 ? name : `${name}_ipv6`, {
        routeTableId: get(this.tables, table).id,
        ...(range === INTERNET.ipv4 ? { destinationCidrBlock: range } : { destinationIpv6CidrBlock: range }),
        ...target,
      }),
    );
  }

  private addGateway(table: Subnet['table']): Partial<RouteConfig> {
    const { plan, network } = this.props;
    const config = { vpcId: this.vpcIdOf(table), tags: tagsOf(plan, { id: 'gateway' }) };
    if (table === 'egress' || table === 'public') {
      const gateway =
        table === 'egress'
          ? addBlock(InternetGateway, this, 'egress_gateway', config)
          : addBlock(InternetGateway, this, 'gateway', { ...config, lifecycle: network.tiedToVpc() });
      this.internetGateways.push(gateway);
      return { gatewayId: gateway.id };
    }
    return { egressOnlyGatewayId: addBlock(EgressOnlyInternetGateway, this, 'outbound_gateway', config).id };
  }

  private associate(): RouteTableAssociation {
    const ids = local(
      this,
      'route_table_ids',
      mapValues(this.tables, (table) => table.id),
    );
    return addBlock(RouteTableAssociation, this, 'associations', {
      forEach: forEach(this.props.network.subnetSpecs),
      subnetId: expr(`${addressOf(this.props.network.subnets)}[each.key].id`),
      routeTableId: expr(`${ids}[each.value.table]`),
    });
  }
}
