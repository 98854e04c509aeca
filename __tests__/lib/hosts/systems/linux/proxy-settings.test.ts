import { proxyClientCommands } from '../../../../../lib/hosts/systems/linux/proxy-settings';
import { agentSettings } from '../../../../../lib/operations/enrol/puppet/agent-files';
import { labOf, planOf, SERVERS } from '../../../../support/plans';

test("the installer's host calls the cluster directly", () => {
  const lab = labOf({ zones: 3, openshift: { version: '4.19', baseDomain: 'example.com', name: 'ocp' } });
  const [putEnvironment] = proxyClientCommands(lab, lab.manifest.plan.hosts.installer);
  const environment = Buffer.from(putEnvironment.split(' ').at(-1), 'base64').toString();
  expect(environment).toMatch(/^no_proxy=.*,\.ocp\.example\.com(,|$)/m);
});

test("puppet.conf keeps the lab's own names away from squid", () => {
  const plan = planOf({ puppet: SERVERS.puppet });
  const settings = agentSettings(plan, plan.puppet.access.server, 'n', { environment: 'production' });
  expect(/^no_proxy = (.*)/m.exec(settings)[1].split(', ')).toContain(`.${plan.dnsZone}`);
});
