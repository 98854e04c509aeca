import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { mapValues } from 'es-toolkit';
import { SshConnection } from '../../../../lib/clients/ssh/connection';
import { sendProbes } from '../../../../lib/operations/verify/udp-probes';
import { LoopbackLab } from '../../../../bench/loopback-lab';
import { freePort } from '../../../../sandbox/loopback/sshd';
import { scratchFolder } from '../../../support/folders';
import { planOf } from '../../../support/plans';
import { machineIn } from '../../hosts/systems/windows/support/machine';

// Linux is a real sshd with real bash and Python. Windows is the stand-in, under real PowerShell.
const folder = scratchFolder();
const plan = planOf({ tenants: { a: { slot: 1, nodes: { box: {}, mute: {}, win: { os: 'windows' } } } } });
const manifest = { plan, instances: mapValues(plan.hosts, () => ({ address: '127.0.0.1' })) };
const lab = new LoopbackLab(folder);
const service = createSocket('udp4');
const nodes = {
  'a/win': machineIn(folder).node,
  // What it sends is lost.
  'a/mute': { target: { name: 'a/mute' }, exec: async () => ({ code: 0, stdout: '', stderr: '' }) },
};

beforeAll(async () => {
  await Promise.all([once(service.bind(0, '127.0.0.1'), 'listening'), lab.deploy(plan)]);
  nodes['a/box'] = await SshConnection.open({
    ...lab.sshds.get('a/box').route,
    privateKeys: [lab.key.privateKey],
  });
});
afterAll(async () => {
  service.close();
  nodes['a/box']?.close();
  await lab.stop();
});

test('the target sees what arrives, whether or not a service has the port, and nothing else', async () => {
  const probes = [
    { from: 'a/box', to: 'a/box', port: await freePort() },
    { from: 'a/box', to: 'a/box', port: service.address().port },
    { from: 'a/win', to: 'a/box', port: await freePort() },
    { from: 'a/mute', to: 'a/box', port: await freePort() },
    { from: 'a/box', to: 'a/win', port: await freePort() },
  ];
  const arrived = sendProbes(manifest, async (id) => nodes[id], probes);
  expect(await Promise.all(probes.map(arrived))).toEqual([true, true, true, false, undefined]);
});

test.each([
  [127, (result) => expect(result).resolves.toBeUndefined()],
  [1, (result) => expect(result).rejects.toThrow('a/mute could not watch for UDP: not permitted')],
])('a watch that ends with exit %i is not taken for a shut path', async (code, check) => {
  const broken = { ...nodes['a/mute'], exec: async () => ({ code, stdout: '', stderr: 'not permitted\n' }) };
  const probe = { from: 'a/box', to: 'a/mute', port: await freePort() };
  await check(sendProbes(manifest, async (id) => (id === 'a/mute' ? broken : nodes[id]), [probe])(probe));
});
