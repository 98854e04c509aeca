import fc from 'fast-check';
import { Address4 } from 'ip-address';
import {
  clusterSubnet,
  endpointsSubnet,
  entrySubnet,
  exitSubnet,
  hopAddress,
  linkSubnet,
  sharedAddress,
  tenantRanges,
} from '../../../../lib/model/plan/addresses';

const bounds = (cidr) => [
  new Address4(cidr).startAddress().bigInt(),
  new Address4(cidr).endAddress().bigInt(),
];
const slots = Array.from({ length: 50 }, (_, index) => index + 1);
const vpcs = fc
  .record({ second: fc.integer({ min: 0, max: 255 }), prefix: fc.integer({ min: 16, max: 20 }) })
  .map(({ second, prefix }) => `10.${second}.0.0/${prefix}`);

// A change to these values moves, and so replaces, the hosts of existing labs.
test.each([
  ['10.0.0.0/16', 1, '10.0.128.0/27', '10.0.129.0/24', '10.0.0.11', '10.0.128.4'],
  ['10.0.0.0/16', 50, '10.0.226.0/27', '10.0.227.0/24', '10.0.0.60', '10.0.226.4'],
  ['172.16.64.0/18', 3, '172.16.97.0/27', '172.16.97.64/26', '172.16.64.13', '172.16.97.4'],
  ['192.168.16.0/20', 2, '192.168.24.32/28', '192.168.24.48/28', '192.168.16.12', '192.168.24.36'],
])('the layout of %s, slot %i, is frozen', (vpc, slot, hops, nodes, firstHop, secondHop) => {
  expect(tenantRanges(vpc, slot)).toMatchObject({ hops, nodes });
  expect([1, 2].map((position) => hopAddress(vpc, slot, 0, position))).toEqual([firstHop, secondHop]);
});

test('subnets lie inside the VPC, never overlap, and are no smaller than AWS permits', () => {
  fc.assert(
    fc.property(vpcs, (vpc) => {
      const subnets = [
        ...[entrySubnet, linkSubnet, clusterSubnet].flatMap((subnet) =>
          [0, 1, 2].map((zone) => subnet(vpc, zone)),
        ),
        exitSubnet(vpc),
        endpointsSubnet(vpc),
        ...slots.flatMap((slot) => [tenantRanges(vpc, slot).hops, tenantRanges(vpc, slot).nodes]),
      ];
      const [first, last] = bounds(vpc);
      let previousEnd = first - 1n;
      for (const [start, end] of subnets.map(bounds).sort(([a], [b]) => Number(a - b))) {
        expect(start > previousEnd && end <= last && end - start >= 15n).toBe(true);
        previousEnd = end;
      }
    }),
    { numRuns: 25, seed: 1 },
  );
});

test('the proxy and the first hops have distinct addresses that AWS does not reserve', () => {
  fc.assert(
    fc.property(vpcs, (vpc) => {
      const addresses = [
        sharedAddress(entrySubnet(vpc, 0), 'proxy'),
        ...slots.map((slot) => hopAddress(vpc, slot, 0, 1)),
      ];
      const [start, end] = bounds(entrySubnet(vpc, 0));
      expect(new Set(addresses).size).toBe(51);
      expect(
        addresses.map((text) => new Address4(text).bigInt()).filter((n) => n < start + 4n || n >= end),
      ).toEqual([]);
    }),
    { numRuns: 25, seed: 1 },
  );
});
