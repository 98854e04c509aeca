import { existsSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { inventoryYaml } from '../../../../lib/lab/inventory/format';
import { tenantInventory } from '../../../../lib/lab/inventory/tenant';
import { caVariables } from '../../../../lib/lab/inventory/winrm';
import { podContents } from '../../../../lib/operations/container-groups/pod-contents';
import { inJobImage, runInPod } from '../../../../sandbox/loopback/pod';
import { freePort, listen, startSshds } from '../../../../sandbox/loopback/sshd';
import { waitFor } from '../../../../sandbox/run';
import { scratchFolder } from '../../../support/folders';
import { localCertificate } from '../../../support/https';
import { labOf, planOf } from '../../../support/plans';
import { startWinrm } from '../../../support/winrm';

const folder = scratchFolder();
let hops, node, port;

beforeAll(async () => {
  [hops, [node], port] = await Promise.all([
    startSshds(folder, 'hop', 3),
    startSshds(folder, 'node', 1),
    freePort(),
  ]);
});
afterAll(() => Promise.all([...hops, node].map((sshd) => sshd.stop())));

const job = (script, changes = {}) =>
  runInPod(
    folder,
    {
      hops: hops.map(({ route }) => route),
      nodes: [{ ...node.route, names: ['web1.org1.dev.lab.internal', 'web1'] }],
      socks: `127.0.0.1:${port}`,
      ...changes,
    },
    ['sh', '-ec', `key="-i ${node.keyFile}"; ${script}`],
  );
const withHop = (index, changes) => ({
  hops: hops.map(({ route }, each) => (each === index ? { ...route, ...changes } : route)),
});
const explanationOf = ({ stdout, stderr, code }) => {
  const [status, end] = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect([code, stderr, status.status, end]).toEqual([1, '', 'error', { eof: true }]);
  return status.job_explanation;
};

test('ssh, scp and sftp reach a node by any of its names, with one login to each hop and no stray output', async () => {
  const logins = () => hops.map(({ log }) => log.split('Accepted publickey').length);
  const before = logins();
  const result = await job(`ssh $key web1 echo a; ssh $key 127.0.0.1 echo ProxyCommand
    scp -q $key /etc/os-release web1.org1.dev.lab.internal:copied; echo 'rename copied moved' | sftp -q $key -b - web1 >/dev/null`);
  expect(result).toMatchObject({ code: 0, stdout: 'a\nProxyCommand\n', stderr: '' });
  expect(readFileSync(join(folder, 'node1', 'moved'), 'utf8')).toContain('trixie');
  expect(logins()).toEqual(before.map((count) => count + 1));
  expect(hops[2].log).toMatch(/Accepted/);
});

test("a node's wrong host key is refused, though the job asks for no check", async () => {
  const nodes = [{ ...node.route, names: ['web1'], hostKeys: hops[0].route.hostKeys }];
  const result = await job('ssh $key -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null web1 true', {
    nodes,
  });
  expect(result).toMatchObject({
    code: 255,
    stderr: expect.stringContaining('Host key verification failed'),
  });
});

test("an inventory's own ProxyCommand goes on working", async () => {
  const commands = [
    `ncat --proxy 127.0.0.1:${port} --proxy-type socks5 %h %p`,
    `connect-proxy -S 127.0.0.1:${port} %h %p`,
    `socat - SOCKS4A:127.0.0.1:%h:%p,socksport=${port}`,
  ];
  const script = commands.map((command) => `ssh $key -o 'ProxyCommand=${command}' web1 echo ok`).join('\n');
  expect(await job(script)).toMatchObject({ code: 0, stdout: 'ok\nok\nok\n' });
});

test('on a Unix socket, no port is open', async () => {
  const socks = join(folder, 'new', 'socks.sock');
  const { server, port: web } = await listen((socket) =>
    socket.on('data', () => socket.end('HTTP/1.0 200 OK\r\n\r\nweb\n')),
  );
  const script = `ssh $key web1 echo ok; curl -sx socks5h://localhost${socks} http://127.0.0.1:${web}; ncat -z 127.0.0.1 ${port} || echo shut`;
  expect(await job(script, { socks }).finally(() => server.close())).toMatchObject({
    code: 0,
    stdout: 'ok\nweb\nshut\n',
  });
});

test.each([
  ['a wrong host key', () => ({ hostKeys: node.route.hostKeys }), 'Host key verification failed.'],
  ['a refused key', () => ({ privateKeys: node.route.privateKeys }), 'Permission denied'],
])('%s on a hop fails the job with its name, in the form that AWX shows', async (_, changes, reason) => {
  const explanation = explanationOf(await job('echo ran', withHop(1, changes())));
  expect(explanation).toMatch(/^The tunnel could not log in to hop2 \(127\.0\.0\.1:\d+ from hop1\): /);
  expect(explanation).toContain(reason);
});

test('a namespace that was deployed with no lab says so', async () => {
  expect(explanationOf(await job('echo ran', { hops: [] }))).toContain('Deploy both stacks');
});

test('a connection made while a hop restarts waits, and only the broken part is reopened', async () => {
  const [began, broken, asking] = ['began', 'broken', 'asking'].map((name) => join(folder, name));
  const result = job(
    `touch ${began}; until [ -e ${broken} ]; do sleep 0.1; done; touch ${asking}; ssh $key -o ConnectTimeout=2 web1 echo ok`,
  );
  await waitFor('the job', 30_000, () => existsSync(began) || undefined);
  const logged = hops[0].log.length;
  await hops[1].stop();
  await waitFor(
    'a refused reconnection',
    30_000,
    () => /connect_to .* failed/.test(hops[0].log.slice(logged)) || undefined,
  );
  writeFileSync(broken, '');
  await waitFor('ssh', 30_000, () => existsSync(asking) || undefined);
  // The outage lasts longer than ssh's ConnectTimeout.
  await new Promise((resolve) => setTimeout(resolve, 3000));
  await hops[1].start();
  const { stdout, tunnelLog } = await result;
  expect(stdout).toBe('ok\n');
  expect(tunnelLog).toMatch(/hop2 .*Connection refused[^]*The tunnel is back/);
  expect(tunnelLog).not.toContain('Reconnecting to hop1');
});

test('a connection made while a link is silent, and not yet known to be lost, gets through', async () => {
  const links = [];
  const { server, port: linkPort } = await listen((socket) => {
    const far = connect(hops[1].route.port, '127.0.0.1');
    links.push(socket, far);
    socket
      .on('error', () => {})
      .pipe(far.on('error', () => {}))
      .pipe(socket);
  });
  const [began, silent] = [join(folder, 'began-again'), join(folder, 'silent')];
  const script = `touch ${began}; until [ -e ${silent} ]; do sleep 0.1; done; ssh $key -o ConnectTimeout=10 web1 echo ok`;
  const result = job(script, withHop(1, { port: linkPort }));
  await waitFor('the job', 30_000, () => existsSync(began) || undefined);
  for (const link of links) link.unpipe();
  writeFileSync(silent, '');
  const { stdout, stderr } = await result;
  for (const link of links) link.destroy();
  server.close();
  expect([stdout, stderr]).toEqual(['ok\n', '']);
});

describe("a tenant's inventory", () => {
  const plan = planOf({ tenants: { a: { slot: 1, nodes: { win1: { os: 'windows' } } } } });

  test("takes Ansible's WinRM connection through the tunnel", async () => {
    const listener = await startWinrm(folder, { name: 'localhost', user: 'ansible', password: 'Secret-1' });
    const inventory = tenantInventory(plan, 'a', port);
    Object.assign(inventory.hosts['win1.a'], {
      ansible_host: 'localhost',
      ansible_port: listener.port,
      ansible_password: 'Secret-1',
    });
    writeFileSync(join(folder, 'inventory.yaml'), inventoryYaml(inventory));
    const command = `ansible -i ${folder}/inventory.yaml -u ansible windows -m raw -a hostname`;
    try {
      // With no tunnel it fails, so it does not go directly.
      expect((await inJobImage(['sh', '-c', command])).stdout).toMatch(/UNREACHABLE[^]*SOCKS/);
      expect(await job(command)).toMatchObject({
        code: 0,
        stdout: expect.stringContaining('localhost ran:'),
      });
    } finally {
      await listener.stop();
    }
  });

  test("checks an existing node's HTTPS listener by its ca, of which the pod gets the certificates alone", async () => {
    const listener = await startWinrm(folder, {
      name: 'localhost',
      user: 'ansible',
      password: 'Secret-1',
      https: true,
    });
    const { key, cert } = localCertificate();
    const ping = async (ca) => {
      process.env.NODE_CA = key + ca;
      const win1 = { os: 'windows', address: '192.0.2.9', winrmPort: 5986, ca: { variable: 'NODE_CA' } };
      const lab = labOf({ tenants: { a: { slot: 1, nodes: { win1 } } } });
      const { windows } = podContents(lab, lab.manifest.plan.tenants.a);
      const inventory = tenantInventory(lab.manifest.plan, 'a', port);
      Object.assign(inventory.hosts['win1.a'], {
        ansible_host: '127.0.0.1',
        ansible_port: listener.port,
        ansible_password: 'Secret-1',
      });
      writeFileSync(join(folder, 'inventory.yaml'), inventoryYaml(inventory));
      // Here the pod's volumes are beside its wrappers, and not in /hoplab.
      const script = `pod=$(dirname $(command -v ssh))/../..; grep -c 'PRIVATE KEY' $pod/files/*.crt || true
        sed -i "s|/hoplab/|$pod/|" ${folder}/inventory.yaml; ansible -i ${folder}/inventory.yaml windows -m raw -a hostname`;
      return (await job(script, { windows })).stdout;
    };
    try {
      expect(await ping(cert)).toMatch(/UNREACHABLE[^]*CERTIFICATE_VERIFY_FAILED/);
      expect(await ping(listener.certificate)).toMatch(/^0\n[^]*localhost ran:/);
    } finally {
      await listener.stop();
    }
  });

  test('with Windows nodes and no PySocks, a job is warned first and still runs', async () => {
    const windows = { cas: {} };
    const run = (changes) => job('ansible localhost -m raw -a true', changes);
    const slim = mkdtempSync(join(folder, 'slim-'));
    writeFileSync(join(slim, 'socks.py'), 'raise ImportError');
    const env = { PYTHONPATH: slim };
    expect(await run({ windows, env })).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/^.WARNING.*no PySocks/),
    });
    expect((await run({ windows })).stderr + (await run({ env })).stderr).not.toContain('PySocks');
  });

  test("has only psrp settings that the plugin's source declares, with values that it accepts", async () => {
    const { stdout } = await inJobImage(['ansible-doc', '-t', 'connection', '--json', 'psrp']);
    const options = Object.values(JSON.parse(stdout).psrp.doc.options);
    const settings = Object.entries({
      ...tenantInventory(plan, 'a', 1234).groups.windows.vars,
      ...caVariables('/ca.crt'),
    }).filter(([name]) => name.includes('psrp'));
    expect(settings).toContainEqual(['ansible_psrp_proxy', 'socks5h://127.0.0.1:1234']);
    for (const [name, value] of settings) {
      const option = options.find(({ vars = [] }) => vars.some((variable) => variable.name === name));
      expect([name, option && (option.choices ?? [value])]).toEqual([name, expect.arrayContaining([value])]);
    }
  });
});
