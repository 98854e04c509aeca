import { runScript } from '../../../../../lib/hosts/shell/script';
import { linux } from '../../../../../lib/hosts/systems/linux';
import { proxyClientCommands } from '../../../../../lib/hosts/systems/linux/proxy-settings';
import { INSTALL_CORE_TYPES } from '../../../../../lib/hosts/systems/linux/puppet-agent';
import { buildTentaclePackage } from '../../../../../sandbox/octopus/tentacle-package';
import { bootGuestWithApt } from '../../../../support/guest';
import { labOf } from '../../../../support/plans';

// The tests of this file are the life of one node, in order. Nothing listens where its Tentacle polls.
const SPEC = {
  package: { package: 'tentacle' },
  serverThumbprint: 'AB'.repeat(20),
  polling: { server: { host: 'localhost', port: 10943 } },
  proxyUrl: '',
};
let guest, identity;
const run = async (...commands) => (await runScript(guest, 'run', commands)).trim();
const hasIcu = async () => (await run('ldconfig -p')).includes('libicuuc.so');

beforeAll(async () => {
  guest = await bootGuestWithApt((root) => buildTentaclePackage(`${root}/opt/debs`));
  await run('dpkg --install /opt/debs/*.deb');
}, 120_000);
afterAll(() => guest?.stop());

test('a Tentacle in a disconnected lab is set up with what its image has', async () => {
  identity = await linux.setUpTentacle(guest, { ...SPEC, disconnected: true });
  expect(identity.subscription).toMatch(/^poll:/);
  expect(await hasIcu()).toBe(false);
  expect(await linux.tentacleFailure(guest)).toBeUndefined();
});

test('elsewhere it gets ICU, and setting it up again keeps its subscription', async () => {
  expect(await linux.setUpTentacle(guest, SPEC)).toEqual(identity);
  expect(await hasIcu()).toBe(true);
});

test('it is restarted for a new proxy password, and not for a new neighbour', async () => {
  const processAfter = (nodes, auth) => {
    const lab = labOf({ proxy: { auth }, tenants: { a: { slot: 1, nodes } } });
    const commands = proxyClientCommands(lab, lab.manifest.plan.hosts['a/web1']);
    return run(...commands, 'systemctl show -P MainPID Tentacle');
  };
  const first = await processAfter({ web1: {} }, false);
  expect(await processAfter({ web1: {}, web2: {} }, false)).toBe(first);
  const second = await processAfter({ web1: {}, web2: {} }, true);
  expect(await run('sleep 0.5', `tr '\\0' '\\n' </proc/${second}/environ`)).toMatch(
    /^https_proxy=http:\/\/a:.+@/m,
  );
});

test('one that dies at its start fails the set-up, although its own restart command succeeds', async () => {
  await run(
    'mkdir /etc/systemd/system/Tentacle.service.d',
    `printf '[Service]\\nExecStart=\\nExecStart=/bin/sh -c "echo out of memory; sleep 1; exit 1"\\n' >/etc/systemd/system/Tentacle.service.d/fault.conf`,
    'systemctl daemon-reload',
  );
  await expect(linux.setUpTentacle(guest, { ...SPEC, serverThumbprint: 'CD'.repeat(20) })).rejects.toThrow(
    /could not set up the Tentacle:[^]*its service is not running[^]*out of memory/,
  );
});

test('a new server has taken the place of the old one in its trust', async () => {
  const config = await run('cat /etc/octopus/Tentacle/tentacle.config');
  expect([config.includes('CD'.repeat(20)), config.includes(SPEC.serverThumbprint)]).toEqual([true, false]);
});

test("the core modules that an agent's package only suggests are installed where the agent looks", async () => {
  // A package with the name and suggestions of Debian 12's, and a module that is laid out as its modules are.
  const install = (name, suggests, folder) => [
    `mkdir -p /opt/${name}/DEBIAN /opt/${name}/usr/share/puppet/${folder}`,
    `printf 'Package: ${name}\\nVersion: 7\\nArchitecture: all\\nSuggests: ${suggests}\\n' >/opt/${name}/DEBIAN/control`,
    `dpkg-deb --build /opt/${name} /opt/debs/${name}.deb >&2`,
  ];
  const cron = 'puppet-module-puppetlabs-cron-core';
  const found = await run(
    ...install('puppet-agent', `hiera-eyaml, ${cron}, puppet-module-puppetlabs-stdlib`, 'vendor_modules'),
    ...install(cron, 'puppet-agent', 'modules/cron_core/lib'),
    'dpkg --install /opt/debs/puppet-agent.deb >&2',
    'install_packages() { dpkg --install "/opt/debs/$1.deb"; }',
    INSTALL_CORE_TYPES,
    INSTALL_CORE_TYPES,
    'ls -d /usr/share/puppet/vendor_modules/*/lib',
  );
  expect(found).toBe('/usr/share/puppet/vendor_modules/cron_core/lib');
});

test('any bash runs as root, and its failure names the task', async () => {
  expect(await linux.runScript(guest, 'ask', 'id -u')).toBe('0\n');
  await expect(linux.runScript(guest, 'ask', 'echo no >&2; false')).rejects.toThrow('could not ask:\n    no');
});
