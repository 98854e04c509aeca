import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Route53 } from '@aws-sdk/client-route-53';
import { addressRecords, changeRecords } from '../../../../lib/clients/aws/dns-records';
import { hostRecordsIn } from '../../../../lib/lab/state/host-records';
import { removeRecords, setRecords, surveyRecords } from '../../../../lib/operations/dns/records';
import { recordedIds } from '../../../../lib/operations/sweep/recorded';
import { waitFor } from '../../../../sandbox/run';
import { clientOf, reportServed, setAccount, useAwsApi } from '../../../support/aws-api';
import { scratchFolder } from '../../../support/folders';

const calls = join(scratchFolder(), 'calls');
useAwsApi(calls);

const access = { region: 'us-east-1' };
const destroy = { ...access, zone: 'dev.test', hosts: ['proxy'] };
const record = (Name, Value, TTL = 10) => ({ Name, Type: 'A', TTL, ResourceRecords: [{ Value }] });
const callCount = () => readFileSync(calls, 'utf8').match(/^route53:/gm).length;
const EVERY_WRITE = Number.MAX_SAFE_INTEGER;
let zoneId;

beforeEach(async () => {
  await setAccount({ throttle: false });
  await reportServed(EVERY_WRITE);
  const { HostedZone } = await clientOf(Route53).createHostedZone({
    Name: 'dev.test',
    CallerReference: `${Math.random()}`,
  });
  zoneId = HostedZone.Id.replace('/hostedzone/', '');
});

const stateOf = (hosts, hostNames = []) => ({
  resources: [
    { type: 'aws_route53_zone', name: 'zone', instances: [{ attributes: { id: zoneId, name: 'dev.test' } }] },
    {
      type: 'aws_instance',
      name: 'hosts',
      instances: Object.entries(hosts).map(([index_key, private_ip]) => ({
        index_key,
        attributes: { private_ip },
      })),
    },
    {
      type: 'external',
      name: 'state',
      instances: [{ attributes: { result: { hostNames: JSON.stringify(hostNames) } } }],
    },
  ],
});
/** As a deploy does it: a survey of the state before, and then the step. */
async function deploy(before, hosts) {
  const { names } = await surveyRecords(access, before);
  await setRecords({ ...access, ...hostRecordsIn(stateOf(hosts)), earlierNames: names });
  return stateOf(hosts, names);
}
const zone = async () =>
  (await addressRecords(clientOf(Route53), zoneId))
    .map(({ Name, ResourceRecords }) => `${Name} ${ResourceRecords[0].Value}`)
    .sort();

test("500 records are written and removed in a few calls, under Route 53's throttle", async () => {
  const hosts = Object.fromEntries(
    Array.from({ length: 500 }, (_, n) => [`a/n${n}`, `10.0.${n >> 8}.${n % 256}`]),
  );
  const before = callCount();
  await setAccount({ throttle: true });
  const state = await deploy({}, hosts);
  await setAccount({ throttle: false });
  expect(callCount() - before).toBe(3);
  expect(await zone()).toHaveLength(500);
  expect(await surveyRecords(access, state)).toMatchObject({ hasDrifted: false });
  await setAccount({ throttle: true });
  await removeRecords({ ...destroy, zoneId });
  await setAccount({ throttle: false });
  expect(await zone()).toEqual([]);
});

test("a deploy follows the hosts, and leaves a user's record even if it looks like a host's", async () => {
  const state = await deploy({}, { proxy: '10.0.0.4', 'a/web': '10.0.1.5', 'a/old': '10.0.1.6' });
  await changeRecords(clientOf(Route53), zoneId, 'CREATE', [record('mine.a.dev.test', '10.9.9.9')]);
  await deploy(state, { proxy: '10.0.0.4', 'a/web': '10.0.1.7' });
  expect(await zone()).toEqual([
    'mine.a.dev.test. 10.9.9.9',
    'proxy.dev.test. 10.0.0.4',
    'web.a.dev.test. 10.0.1.7',
  ]);
});

test.each([
  ['comes', { proxy: '10.0.0.4', 'a/old': '10.0.1.6', 'a/new': '10.0.1.7' }],
  ['leaves', { proxy: '10.0.0.4' }],
])('when a host %s, the step ends only once the change is in force', async (_, hosts) => {
  const state = await deploy({}, { proxy: '10.0.0.4', 'a/old': '10.0.1.6' });
  const questions = () => readFileSync(calls, 'utf8').match(/^route53:GetChange$/gm).length;
  const before = questions();
  await reportServed(0);
  const deployed = deploy(state, hosts).then(() => 'ended');
  const askedAgain = waitFor('a second question', 10_000, () => questions() > before + 1 && 'waiting');
  expect(await Promise.race([deployed, askedAgain])).toBe('waiting');
  await reportServed(EVERY_WRITE);
  await deployed;
});

test('the record of a host that left in a deploy which failed is removed by the next', async () => {
  const first = await deploy({}, { proxy: '10.0.0.4', 'a/old': '10.0.1.6' });
  const failed = stateOf({ proxy: '10.0.0.4' }, (await surveyRecords(access, first)).names);
  const last = await deploy(failed, { proxy: '10.0.0.4' });
  expect(await zone()).toEqual(['proxy.dev.test. 10.0.0.4']);
  expect((await surveyRecords(access, last)).names).toEqual(['proxy.dev.test']);
});

test.each([
  ['DELETE', record('proxy.dev.test', '10.0.0.4')],
  ['UPSERT', record('proxy.dev.test', '10.6.6.6')],
  ['UPSERT', record('proxy.dev.test', '10.0.0.4', 300)],
])('a %s by hand is seen, and undone', async (action, set) => {
  const state = await deploy({}, { proxy: '10.0.0.4' });
  await changeRecords(clientOf(Route53), zoneId, action, [set]);
  expect((await surveyRecords(access, state)).hasDrifted).toBe(true);
  await deploy(state, { proxy: '10.0.0.4' });
  expect([await zone(), (await surveyRecords(access, state)).hasDrifted]).toEqual([
    ['proxy.dev.test. 10.0.0.4'],
    false,
  ]);
});

test("a destroy leaves a user's record, and takes a zone that is gone for done", async () => {
  await deploy({}, { proxy: '10.0.0.4', 'a/left': '10.0.1.5' });
  await changeRecords(clientOf(Route53), zoneId, 'UPSERT', [
    record('mine.dev.test', '10.9.9.9', 300),
    record('proxy.dev.test', '10.0.0.4', 300),
  ]);
  await removeRecords({ ...destroy, zoneId });
  expect(await zone()).toEqual(['mine.dev.test. 10.9.9.9']);
  await removeRecords({ ...destroy, zoneId: 'ZGONE' });
  await expect(setRecords({ ...access, zoneId: 'ZGONE', addresses: {}, earlierNames: [] })).rejects.toThrow(
    /Cannot write[^]*Remedy/,
  );
});

test("sweep takes a host's record for recorded", () => {
  expect(recordedIds(stateOf({ 'a/web': '10.0.1.5' }))).toContain(`web.a.dev.test A in ${zoneId}`);
});
