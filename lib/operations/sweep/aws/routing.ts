import type { Filter, Route, RouteTable, TransitGatewayVpcAttachment } from '@aws-sdk/client-ec2';
import { itemsOf } from '../../../clients/aws/listing';
import { type Clients, isLive, untilGone } from './calls';
import { type Resource, routeKey, type Surroundings, tagsFromList, type UntaggedPart } from './resource';

const EVERYWHERE = ['0.0.0.0/0', '::/0'];

const destinationOf = (route: Route): string =>
  route.DestinationCidrBlock ?? route.DestinationIpv6CidrBlock ?? '';

export async function routeTables(aws: Clients, Filters: Filter[]): Promise<Resource[]> {
  return (await listTables(aws, Filters)).map((table) => ({
    kind: 'route table',
    id: table.RouteTableId ?? '',
    tags: tagsFromList(table.Tags),
    isIncidental: table.Associations?.some(({ Main }) => Main),
    parts: (lab) => [
      ...routesIn(aws, table, (route) => isLabRoute(route, lab)),
      ...associations(aws, table, lab),
    ],
    remove: () => aws.ec2.deleteRouteTable({ RouteTableId: table.RouteTableId }),
  }));
}

export async function peerings(aws: Clients): Promise<Resource[]> {
  const found = await itemsOf(
    aws.ec2.paginateDescribeVpcPeeringConnections(),
    (page) => page.VpcPeeringConnections,
  );
  return found.map(({ VpcPeeringConnectionId: id = '', AccepterVpcInfo, Status, Tags }) => ({
    kind: 'peering connection',
    id,
    tags: tagsFromList(Tags),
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

export async function attachments({ ec2 }: Clients): Promise<Resource[]> {
  const list = (TransitGatewayAttachmentIds?: string[]): Promise<TransitGatewayVpcAttachment[]> =>
    itemsOf(ec2.paginateDescribeTransitGatewayVpcAttachments({ TransitGatewayAttachmentIds }), (page) =>
      page.TransitGatewayVpcAttachments?.filter(({ State }) => isLive(State)),
    );
  return (await list()).map(({ TransitGatewayAttachmentId: id = '', State, Tags }) => ({
    kind: 'transit gateway attachment',
    id,
    tags: tagsFromList(Tags),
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
