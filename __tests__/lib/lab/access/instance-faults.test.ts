import { instanceFaults } from '../../../../lib/lab/access/instance-faults';
import { labOf } from '../../../support/plans';

const { manifest } = labOf();
const faultsWith = (changes) => {
  const live = Object.entries(manifest.instances).flatMap(([host, { id, publicAddress }]) =>
    changes[host] === null
      ? []
      : [{ InstanceId: id, State: { Name: 'running' }, PublicIpAddress: publicAddress, ...changes[host] }],
  );
  return [...instanceFaults(manifest, live).values()].map(({ message, remedy }) => `${message}; ${remedy}`);
};

test('a lab that is as it was deployed has no fault', () => expect(faultsWith({})).toEqual([]));

test.each([
  [
    { 'org1/hop1': { State: { Name: 'stopped' } } },
    /^org1\/hop1: .* is stopped; start it .* its new address$/,
  ],
  [{ 'org1/web1': { State: { Name: 'stopping' } } }, /is stopped; start it .* --instance-ids i-org1\/web1$/],
  [{ 'org1/hop3': { State: { Name: 'terminated' } } }, /^org1\/hop3: .* is terminated; .* rebuilds it$/],
  [{ 'org2/db1': null }, /^org2\/db1: .* is terminated/],
  [{ proxy: { PublicIpAddress: '203.0.113.99' } }, /^proxy: .* has the public address 203\.0\.113\.99 now/],
])('%j is named with its remedy', (changes, expected) => {
  expect(faultsWith(changes)).toEqual([expect.stringMatching(expected)]);
});

test("another account's empty answer does not pass for a terminated lab", () => {
  expect(instanceFaults(manifest, []).size).toBe(0);
});
