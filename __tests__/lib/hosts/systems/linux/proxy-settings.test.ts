import { proxyClientCommands } from '../../../../../lib/hosts/systems/linux/proxy-settings';
import { agentSettings } from '../../../../../lib/operations/enrol/puppet/agent-files';
import { labOf, planOf, SERVERS } from '../../../../support/plans';

test("the installer's host calls the cluster directly", () => {
  const lab = labOf({ zones: 3, openshift: { version: '4.19', baseDomain: 'example.com', name: 'ocp' } });
  const [putEnvironment] = proxyClientCommands(lab, lab.manifest.plan.hosts.installer);
  const environment = Buffer.from(putEnvironment.split(' ').at(-1), 'base64').toString();
  expect(environment).toMatch(/^no_proxy=.*,\.ocp\.example\.com(,|$)/m);
});

function noProxyOf(nodes, settings = {}) {
  const lab = labOf({ tenants: { shop: { slot: 1, nodes: { app: {}, ...nodes } } }, ...settings });
  const [putEnvironment] = proxyClientCommands(lab, lab.manifest.plan.hosts['shop/app']);
  return /^no_proxy=(.*)/m.exec(Buffer.from(putEnvironment.split(' ').at(-1), 'base64').toString())[1];
}

test("a node's name does not keep the package servers from the proxy", () => {
  expect(noProxyOf({ org: {} })).toMatch(/\d,app,app\.shop,org\.shop$/);
});

test("a large tenant's list ends after a whole name, before pam_env would stop reading", () => {
  const list = noProxyOf({ 'a-node-with-a-long-name': { count: 150 } });
  expect(list.length).toBeLessThan(8192 - 'no_proxy='.length);
  expect(list).toMatch(/,a-node-with-a-long-name150,.*,a-node-with-a-long-name\d+\.shop$/);
});

test("puppet.conf keeps the lab's own names away from squid", () => {
  const plan = planOf({ puppet: SERVERS.puppet });
  const settings = agentSettings(plan, plan.puppet.access.server, 'n', { environment: 'production' });
  expect(/^no_proxy = (.*)/m.exec(settings)[1].split(', ')).toContain(`.${plan.dnsZone}`);
});
