import type { Filter, Route, RouteTable, TransitGatewayVpcAttachment } from '@aws-sdk/client-ec2';
import { itemsOf } from '../../../clients/aws/listing';
import { type Clients, isLive, untilGone } from './calls';
import { type Listed, type Listings, routeKey, type Surroundings, type UntaggedPart } from './resource';

const EVERYWHERE = ['0.0.0.0/0', '::/0'];

const destinationOf = (route: Route): string =>
  route.DestinationCidrBlock ?? route.DestinationIpv6CidrBlock ?? '';

export const routing = (aws: Clients, Filters: Filter[]): Listings => ({
  'route table': routeTables(aws, Filters),
  'peering connection': peerings(aws),
  'transit gateway attachment': attachments(aws),
});

async function routeTables(aws: Clients, Filters: Filter[]): Promise<Listed[]> {
  return (await listTables(aws, Filters)).map((table) => ({
    id: table.RouteTableId ?? '',
    Tags: table.Tags,
    isIncidental: table.Associations?.some(({ Main }) => Main),
    parts: (lab) => [
      ...routesIn(aws, table, (route) => isLabRoute(route, lab)),
      ...associations(aws, table, lab),
    ],
    remove: () => aws.ec2.deleteRouteTable({ RouteTableId: table.RouteTableId }),
  }));
}

async function peerings(aws: Clients): Promise<Listed[]> {
  const found = await itemsOf(
    aws.ec2.paginateDescribeVpcPeeringConnections(),
    (page) => page.VpcPeeringConnections,
  );
  return found.map(({ VpcPeeringConnectionId: id = '', AccepterVpcInfo, Status, Tags }) => ({
    id,
    Tags,
    // The route back outlives it.
    isIncidental: !isLive(Status?.Code) || Status?.Code === 'deleting',
    parts: async ({ plan, isStray }) => {
      const tables = await listTables(aws, [{ Name: 'vpc-id', Values: [AccepterVpcInfo?.VpcId ?? ''] }]);
      return tables
        .filter(
          ({ RouteTableId = '' }) => isStray || plan.company?.peering?.routeTables.includes(RouteTableId),
        )
        .flatMap((table) => routesIn(aws, table, (route) => route.VpcPeeringConnectionId === id));
    },
    remove: () => aws.ec2.deleteVpcPeeringConnection({ VpcPeeringConnectionId: id }),
  }));
}

async function attachments({ ec2 }: Clients): Promise<Listed[]> {
  const list = (TransitGatewayAttachmentIds?: string[]): Promise<TransitGatewayVpcAttachment[]> =>
    itemsOf(ec2.paginateDescribeTransitGatewayVpcAttachments({ TransitGatewayAttachmentIds }), (page) =>
      page.TransitGatewayVpcAttachments?.filter(({ State }) => isLive(State)),
    );
  return (await list()).map(({ TransitGatewayAttachmentId: id = '', State, Tags }) => ({
    id,
    Tags,
    remove: async () => {
      if (State !== 'deleting')
        await ec2.deleteTransitGatewayVpcAttachment({ TransitGatewayAttachmentId: id });
      await untilGone(async () => (await list([id])).length > 0);
    },
  }));
}

function listTables({ ec2 }: Clients, Filters: Filter[]): Promise<RouteTable[]> {
  return itemsOf(ec2.paginateDescribeRouteTables({ Filters }), (page) => page.RouteTables);
}

/** To the internet or the company, by the lab's own way there. A gateway endpoint's routes go with it. */
function isLabRoute(route: Route, { ids, plan: { company } }: Surroundings): boolean {
  const target = route.GatewayId ?? route.EgressOnlyInternetGatewayId ?? route.VpcPeeringConnectionId ?? '';
  const isByTransit =
    route.TransitGatewayId !== undefined && route.TransitGatewayId === company?.transitGateway;
  return (
    [...EVERYWHERE, ...(company?.ranges ?? [])].includes(destinationOf(route)) &&
    (ids.has(target) || isByTransit)
  );
}

function routesIn(
  { ec2 }: Clients,
  { RouteTableId, Routes = [] }: RouteTable,
  test: (route: Route) => boolean,
): UntaggedPart[] {
  return Routes.filter((route) => destinationOf(route) && test(route)).map((route) => {
    const { DestinationCidrBlock, DestinationIpv6CidrBlock } = route;
    return {
      kind: 'route',
      id: routeKey(RouteTableId, destinationOf(route)),
      remove: () => ec2.deleteRoute({ RouteTableId, DestinationCidrBlock, DestinationIpv6CidrBlock }),
    };
  });
}

function associations(
  { ec2 }: Clients,
  { Associations = [] }: RouteTable,
  { ids }: Surroundings,
): UntaggedPart[] {
  return Associations.filter(({ SubnetId = '' }) => ids.has(SubnetId)).map(
    ({ RouteTableAssociationId: id = '' }) => ({
      kind: 'route table association',
      id,
      remove: () => ec2.disassociateRouteTable({ AssociationId: id }),
    }),
  );
}
