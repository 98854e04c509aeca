import { labWith, PUPPET } from '../../support/enrolment';
import { everything, makeProject, MINUTES, records, ROOT, succeeds } from '../../support/project';

// The tests of this file are the life of one lab, in order.
jest.setTimeout(15 * MINUTES);

const project = makeProject('hooks');
const fqdn = (node) => `${node}.a.hooks.lab.internal`;
const labOf = (nodes, settings?) => labWith({ ...settings, tenants: { a: { slot: 1, nodes } } });
const deploy = () => project.deploy({ stacks: 'hooks_lab', later: true });
const recordOf = (server, node) => records()[server].find(({ name }) => name === fqdn(node));
const enrolled = () =>
  Object.fromEntries(
    Object.entries(records()).map(([server, list]) => [
      server,
      list.flatMap(({ name }) => /^(\w+)\.a\.hooks\./.exec(name)?.[1] ?? []).sort(),
    ]),
  );

test('wrong addresses and credentials of all three servers are found before anything is built', async () => {
  const puppet = { ...PUPPET, server: 'pupet.example.com' };
  project.write(labOf({ web: {} }, { puppet, cluster: {}, awx: { url: 'https://awx.example.com' } }));
  const wrong = ['OCTOPUS_API_KEY=API-WRONG', 'AWX_TOKEN=wrong', 'HOPLAB_API_TIMEOUT=5'];
  const { status, output } = await project.exec(
    ['env', ...wrong, `${ROOT}/node_modules/.bin/cdktf`, 'deploy', 'hooks_*', '--auto-approve'],
    { later: true },
  );
  expect(output).toMatch(
    /No host was built[^]*pupet\.example\.com[^]*Octopus at \S+ refused[^]*AWX at \S+ refused/,
  );
  expect(status).not.toBe(0);
  expect(everything(project, 'hooks')).toEqual([]);
});

test('a failed Puppet run fails the deploy, and verify does not take that node for enrolled', async () => {
  const broken = { puppet: { role: 'broken' }, octopus: false };
  project.write(labOf({ replaced: {}, removed: {}, broken }));
  const { status, output } = await deploy();
  expect(output).toMatch(/a\/broken: the Puppet run failed/);
  expect(status).not.toBe(0);
  expect(enrolled()).toMatchObject({
    puppet: ['broken', 'removed', 'replaced'],
    octopus: ['removed', 'replaced'],
  });
  expect(project.verify().failures).toEqual([
    'a/broken: enrolment: the last deploy did not finish enrolling it',
  ]);
});

describe('the next deploy', () => {
  let certificate, result;

  beforeAll(async () => {
    certificate = recordOf('puppet', 'replaced');
    const forbidSudo = 'echo "ansible ALL=(ALL) !ALL" >/etc/sudoers.d/zz-fault';
    project.write(labOf({ replaced: { bootCommands: [forbidSudo] } }));
    result = await deploy();
  });

  test('fires the hooks of a removed node, and of one whose Puppet run failed', () => {
    expect(result.output).toContain(`Octopus: deleted ${fqdn('removed')}`);
    expect(result.output).toContain(`removed the certificate of ${fqdn('broken')}`);
    expect(enrolled()).toEqual({ puppet: ['replaced'], puppetdb: ['replaced'], octopus: ['replaced'] });
  });

  test('fires the hooks of a replaced node, and enrols its successor', () => {
    expect(result.output).toContain(`removed the certificate of ${fqdn('replaced')}`);
    expect(result.output).toContain(`Octopus: deleted ${fqdn('replaced')}`);
    expect(recordOf('puppet', 'replaced')).toMatchObject({ state: 'signed' });
    expect(recordOf('puppet', 'replaced').fingerprint).not.toBe(certificate.fingerprint);
  });

  test('fails, because verify does', () => {
    expect(result.output).toMatch(/FAIL +a\/replaced: tenant login: ansible is no administrator/);
    expect(result.status).not.toBe(0);
  });
});

test('a destroy after that failure leaves nothing', async () => {
  succeeds(await project.destroy({ later: true }));
  expect(enrolled()).toEqual({ puppet: [], puppetdb: [], octopus: [] });
  expect(everything(project, 'hooks')).toEqual([]);
});
