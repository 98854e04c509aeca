import {
  everything,
  exampleWithoutServers,
  makeProject,
  MINUTES,
  succeeds,
  useSandbox,
} from '../support/project';

// The tests of this file are the life of one lab, in order.
jest.setTimeout(10 * MINUTES);
useSandbox('--no-puppet', '--no-pods');

const project = makeProject('lab');
const { on } = project;
let before;

beforeAll(() => {
  before = everything(project);
  project.write(exampleWithoutServers());
  succeeds(project.deploy());
});

describe('editing the file', () => {
  const edited = exampleWithoutServers();
  const instanceIds = () => Object.values(project.lab().manifest.instances).map(({ id }) => id);
  const publicKey = () => project.lab().manifest.publicKeys['host/proxy'];
  let original;

  test('a failed verify fails the deploy', () => {
    original = instanceIds();
    edited.proxy.auth = true;
    edited.s3 = { buckets: ['artifacts'] };
    Object.assign(edited.tenants.org1, {
      allow: ['example.org', '.lab.internal'],
      authorizedKeys: [publicKey()],
    });
    edited.tenants.org1.nodes.web1.packages = ['tree'];
    project.write(edited);
    const Name = 'debian-13-amd64-20990101-1';
    project.aws(['ec2', 'registerImage', { Name, ImageLocation: `136693071363/${Name}` }]);
    on('org2/db1', 'echo "ansible ALL=(ALL) !ALL" >/etc/sudoers.d/zz-fault');

    const { status, output } = project.deploy({ stacks: 'lab_lab' });
    expect(status).not.toBe(0);
    expect(output).toMatch(/FAIL +org2\/db1: tenant login: ansible is no administrator/);
  });

  test('the next deploy verifies again, and neither the edits nor a newer image replaced a host', () => {
    on('org2/db1', 'rm /etc/sudoers.d/zz-fault');
    const { output } = succeeds(project.deploy({ stacks: 'lab_lab' }));
    expect(output).toMatch(/proxy password[^]*Lab lab is verified[^]*1 added, 0 changed, 1 destroyed/);
    expect(instanceIds()).toEqual(original);
    expect(project.state()).toContain('debian-13-amd64-20990101-1');
    expect(on('org1/web1', 'cat /etc/ssh/hoplab/ansible.keys; command -v tree')).toContain(
      `${publicKey()}\n/usr/bin/tree`,
    );
    expect(output).not.toContain(project.lab().secrets.proxyPasswords.org1);
  });

  test("a tenant's additions and password are its own, and a listed name inside the lab is still refused", () => {
    const { proxyPasswords } = project.lab().secrets;
    const get = (url, flags = '') => `curl -so /dev/null -w '%{http_code} ' --noproxy '' ${flags} ${url};`;
    const asOrg1 = `-x http://org1:${proxyPasswords.org1}@10.0.0.4:3128`;
    expect(project.ssh('web1', get('example.org') + get('db1.org2.lab.lab.internal')).stdout).toBe(
      '200 403 ',
    );
    expect(
      project.ssh('db1', get('example.org') + get('example.com') + get('example.com', asOrg1)).stdout,
    ).toMatch(/^403 200 40[37] $/);
  });

  test("a failed cloud-init is reported with its log, and a failed install with squid's refusals", () => {
    edited.tenants.org1.nodes.broken = { bootCommands: [`echo 'no luck: \${x} %{y}'; exit 3`] };
    edited.tenants.org2.nodes.db1 = { packages: ['tree'] };
    project.write(edited);
    on(
      'org2/db1',
      `echo 'deb [trusted=yes] http://packages.example.net/ ./' >/etc/apt/sources.list.d/extra.list`,
    );

    const { status, output } = project.deploy({ stacks: 'lab_lab' });
    expect(status).not.toBe(0);
    expect(output).toMatch(/org1\/broken: cloud-init failed[^]*no luck: \$\{x\} %\{y\}/);
    expect(output).toMatch(
      /org2\/db1: could not install its packages[^]*squid denied: packages\.example\.net/,
    );
    expect(project.verify().failures).toEqual(
      expect.arrayContaining([expect.stringMatching(/^org1\/broken: login: host key/)]),
    );
  });
});

test('destroy leaves nothing in AWS or the cluster, even of a lab whose last deploy failed', () => {
  succeeds(project.destroy());
  expect(everything(project)).toEqual(before);
});
