import { everywhere, labWith, PUPPET } from '../../support/enrolment';
import { everything, makeProject, MINUTES, records, ROOT, succeeds } from '../../support/project';

// The tests of this file are the life of one lab, in order.
jest.setTimeout(15 * MINUTES);

const project = makeProject('hooks');
const fqdn = (node) => `${node}.a.hooks.lab.internal`;
const puppet = { ...PUPPET, facts: { download: 'https://example.com/' } };
const labOf = (nodes, settings?) =>
  labWith({ puppet, ...settings, tenants: { a: { slot: 1, allow: ['example.com'], nodes } } });
const DOWNLOADS = '/etc/hoplab-downloaded-by-file /etc/hoplab-downloaded-by-exec';
const BOTH_DOWNLOADED = /^(example\.com in the hoplab sandbox.*\n){2}$/;
const deploy = () => project.deploy({ stacks: 'hooks_lab', later: true });
const hoplab = (action) =>
  project.exec(['node', `${ROOT}/scripts/hoplab.js`, action, 'hooks', '--yes'], { later: true });
const recordOf = (server, node) => records()[server].find(({ name }) => name === fqdn(node));
const enrolled = () =>
  Object.fromEntries(
    Object.entries(records()).map(([server, list]) => [
      server,
      list.flatMap(({ name }) => /^(\w+)\.a\.hooks\./.exec(name)?.[1] ?? []).sort(),
    ]),
  );

test('wrong addresses and credentials of all three servers are found before anything is built', async () => {
  const misspelt = { ...PUPPET, server: 'pupet.example.com' };
  project.write(
    labOf({ web: {} }, { puppet: misspelt, cluster: {}, awx: { url: 'https://awx.example.com' } }),
  );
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
  project.write(labOf({ kept: {}, replaced: {}, removed: {}, broken }));
  const { status, output } = await hoplab('deploy');
  expect(output).toMatch(
    /Host: +a\/broken\n +Step: +enrolment.*\n +Cause: +a\/broken: puppet: Error[^]*the Puppet run failed.*\n +Remedy: .*\n +Then run: npx hoplab deploy hooks\n$/,
  );
  expect(status).not.toBe(0);
  expect(enrolled()).toMatchObject({
    puppet: ['broken', 'kept', 'removed', 'replaced'],
    octopus: ['kept', 'removed', 'replaced'],
  });
  expect(project.verify().failures).toEqual([
    'a/broken: enrolment: the last deploy did not finish enrolling it',
  ]);
});

test('the first Puppet run downloads through squid, with a file and with an exec', () => {
  expect(project.on('a/kept', `cat ${DOWNLOADS}`)).toMatch(BOTH_DOWNLOADED);
});

test('a node with a Tentacle has the ICU libraries that .NET loads', () => {
  const load = 'import ctypes, ctypes.util as u; print(ctypes.CDLL(u.find_library("icui18n"))._name)';
  expect(project.on('a/kept', `python3 -c '${load}'`)).toMatch(/^libicui18n\.so\.\d+\n$/);
});

describe('the next deploy, which turns proxy.auth on,', () => {
  let certificate, result;

  beforeAll(async () => {
    certificate = recordOf('puppet', 'replaced');
    const forbidSudo = 'echo "ansible ALL=(ALL) !ALL" >/etc/sudoers.d/zz-fault';
    project.write(labOf({ kept: {}, replaced: { bootCommands: [forbidSudo] } }, { proxy: { auth: true } }));
    result = await deploy();
  });

  test('fires the hooks of a removed node, and of one whose Puppet run failed', () => {
    expect(result.output).toContain(`Octopus: deleted ${fqdn('removed')}`);
    expect(result.output).toContain(`removed the certificate of ${fqdn('broken')}`);
    expect(enrolled()).toEqual(everywhere('kept', 'replaced'));
  });

  test('fires the hooks of a replaced node, and enrols its successor', () => {
    expect(result.output).toContain(`removed the certificate of ${fqdn('replaced')}`);
    expect(result.output).toContain(`Octopus: deleted ${fqdn('replaced')}`);
    expect(recordOf('puppet', 'replaced')).toMatchObject({ state: 'signed' });
    expect(recordOf('puppet', 'replaced').fingerprint).not.toBe(certificate.fingerprint);
  });

  test("gives the password to a new node's first Puppet run", () => {
    expect(project.on('a/replaced', `cat ${DOWNLOADS}`)).toMatch(BOTH_DOWNLOADED);
  });

  test("gives it to Puppet's service, which was running before", () => {
    // SIGUSR1 asks the service for a run. It ignores that while it is in one.
    const script = `rm ${DOWNLOADS}
      for try in $(seq 20); do
        systemctl kill --kill-whom main --signal USR1 puppet; sleep 3
        if ls ${DOWNLOADS} >/dev/null 2>&1; then break; fi
      done
      cat ${DOWNLOADS}`;
    expect(project.on('a/kept', script)).toMatch(BOTH_DOWNLOADED);
  });

  test("gives it to the Tentacle's service, whose variables deployments inherit", () => {
    const script = `xargs -0 -a /proc/$(systemctl show -P MainPID Tentacle)/environ sh -c \
      'env -i "$@" /usr/bin/curl -fsSm 20 https://example.com/' sh`;
    expect(project.on('a/kept', script)).toContain('example.com in the hoplab sandbox');
  });

  test('fails, because verify does', () => {
    expect(result.output).toMatch(/FAIL +a\/replaced: tenant login: ansible is no administrator/);
    expect(result.status).not.toBe(0);
  });
});

test("hoplab destroy, after that failure of cdktf's, runs the hooks and leaves nothing", async () => {
  succeeds(await hoplab('destroy'));
  expect(enrolled()).toEqual({ puppet: [], puppetdb: [], octopus: [] });
  expect(everything(project, 'hooks')).toEqual([]);
});
