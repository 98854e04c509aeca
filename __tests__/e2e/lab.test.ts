import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { userDataBytes } from '../../lib/boot/user-data';
import {
  everything,
  example,
  makeProject,
  MINUTES,
  records,
  ROOT,
  succeeds,
  sync,
  useSandbox,
} from '../support/project';
import { actAsOpenShift, jobTests } from './parts/jobs';

// The tests of this file are the life of one lab, in order.
jest.setTimeout(10 * MINUTES);
useSandbox();

const project = makeProject('lab');
const { on } = project;
const logins = (id, user) =>
  Number(on(id, `journalctl -q -u ssh | grep -c 'Accepted publickey for ${user} ' || true`));
let before;

describe('the example lab', () => {
  let deployed;

  test('deploys, and is verified as a part of that', () => {
    before = everything(project);
    project.write(example());
    deployed = succeeds(project.deploy()).output;
    expect(deployed).toMatch(
      /ok +org1\/hop5: login, boot, name, jump account, permitted site, no unlisted site/,
    );
    expect(deployed).toMatch(/Lab lab is verified/);
    expect(everything(project)).toEqual(
      expect.arrayContaining(['lab--org1', 'lab--org2', 'lab.lab.internal.']),
    );
  });

  test('has its nodes in Puppet, PuppetDB and Octopus, and its tenants in AWX', () => {
    const nodes = ['db1.org2', 'web1.org1'].map((name) => `${name}.lab.lab.internal`);
    const names = Object.values(records()).map((list) =>
      list
        .map(({ name }) => name)
        .filter((name) => nodes.includes(name))
        .sort(),
    );
    expect(names).toEqual([nodes, nodes, nodes]);
    expect(everything(project).filter((each) => / lab--org[12]$/.test(each))).toHaveLength(8);
  });

  test('shows no private key in the output or the manifest, and keeps state private', () => {
    const { manifest, secrets } = project.lab();
    const keyLines = Object.values(secrets.privateKeys).map((key) => key.split('\n')[4]);
    expect(keyLines).toHaveLength(23);
    expect(keyLines.filter((line) => (deployed + JSON.stringify(manifest)).includes(line))).toEqual([]);
    expect(deployed).not.toContain('HOPLAB_INPUT');
    const shown = succeeds(
      project.exec(['sh', '-c', 'terraform -chdir="$CDKTF_OUTPUT/stacks/lab_cluster" show']),
    ).stdout;
    expect(shown).toContain('hoplab-chain');
    expect(deployed + shown).not.toMatch(/PRIVATE KEY|eyJhbGci/);
    expect(project.state()).not.toContain(project.cwd);
    expect(statSync(join(project.home, 'state')).mode & 0o777).toBe(0o700);
  });

  test('has tagged instances with IMDSv2 and encrypted disks, and one default route', () => {
    const { vpcId, instances, plan } = project.lab().manifest;
    const inVpc = { Filters: [{ Name: 'vpc-id', Values: [vpcId] }] };
    const [{ Reservations }, { Volumes }, { RouteTables }, { UserData }] = project.aws(
      ['ec2', 'describeInstances', inVpc],
      ['ec2', 'describeVolumes'],
      ['ec2', 'describeRouteTables', inVpc],
      ['ec2', 'describeInstanceAttribute', { InstanceId: instances['org1/web1'].id, Attribute: 'userData' }],
    );
    const tagged = { Tags: expect.arrayContaining([{ Key: 'hoplab:lab', Value: 'lab' }]) };
    const hosts = Reservations.flatMap(({ Instances }) => Instances);
    expect(hosts).toMatchObject(Array(9).fill({ ...tagged, MetadataOptions: { HttpTokens: 'required' } }));
    expect(hosts.filter((host) => host.PublicIpAddress)).toHaveLength(3);
    expect(Volumes).toMatchObject(Array(9).fill({ ...tagged, Encrypted: true }));
    const open = RouteTables.filter(({ Routes }) =>
      Routes.some((route) => route.DestinationCidrBlock === '0.0.0.0/0'),
    );
    expect(open.map(({ Associations }) => Associations.length)).toEqual([2]);
    const slack = userDataBytes(plan.hosts['org1/web1']) - Buffer.from(UserData.Value, 'base64').length;
    expect(slack >= 0 && slack < 100).toBe(true);
  });

  test('is reached by stock OpenSSH, and a node gets out only by way of squid', () => {
    const script = `id -un; command -v rsync; for site in example.com example.org; do curl -so /dev/null -w '%{http_connect}\\n' https://$site; done; curl -sm 2 --noproxy '*' https://example.com; echo $?`;
    expect(project.ssh('web1', script, '--as-tenant').stdout).toMatch(
      /^ansible\n\/usr\/bin\/rsync\n200\n403\n(7|28)\n$/,
    );
    expect(project.ssh('org1/hop2', 'true', '--as-tenant').status).not.toBe(0);
    expect(project.ssh('proxy', 'sudo cat /var/log/squid/access.log').stdout).toMatch(
      /TCP_DENIED\/403 .* example\.org:443/,
    );
  });

  test('is verified with one login for each account on a hop', () => {
    const counts = () => ['hoplab', 'jump'].map((user) => logins('org1/hop2', user));
    const [operator, jump] = counts();
    expect(project.verify()).toMatchObject({
      status: 0,
      report: { ok: true, counts: { failed: 0, skipped: 0 } },
    });
    expect(counts()).toEqual([operator + 1, jump + 1]);
  });

  test('is left as it is by a second deploy, whatever OpenShift has added', () => {
    actAsOpenShift(project, 'lab--org2');
    const { output } = succeeds(project.deploy());
    expect(output.match(/Resources: \d+ added, \d+ changed, \d+ destroyed/g)).toEqual(
      Array(2).fill('Resources: 0 added, 0 changed, 0 destroyed'),
    );
    expect(output).not.toContain('is verified');
  });

  test('has only the trivy findings that the docs explain', () => {
    // A plan, because trivy does not read nested blocks in Terraform's JSON syntax.
    const script = `cd "$CDKTF_OUTPUT/stacks/lab_lab" && terraform plan -refresh=false -out=plan >/dev/null && mkdir scan && terraform show -json plan >scan/plan.json &&
      trivy config --quiet --skip-check-update --skip-version-check --disable-telemetry --format json scan`;
    const { Results } = JSON.parse(succeeds(project.exec(['sh', '-c', script])).stdout);
    const found = Results.flatMap(({ Misconfigurations = [] }) => Misconfigurations.map(({ ID }) => ID));
    const explained = readFileSync(join(ROOT, 'docs', 'security.md'), 'utf8').match(/AWS-\d{4}/g);
    expect(new Set(found)).toEqual(new Set(explained));
  });
});

describe('its container groups', () => jobTests(project));

describe('verify fails and names the place when', () => {
  const sshFrom = (id, CidrIp) => ({
    GroupId: project.lab().manifest.groupIds[id],
    IpPermissions: [{ IpProtocol: 'tcp', FromPort: 22, ToPort: 22, IpRanges: [{ CidrIp }] }],
  });

  /** Verifies while a fault is in place. */
  function verifyWith(breakIt, mendIt) {
    breakIt();
    try {
      const result = project.verify();
      expect(result.status).toBe(1);
      expect(result.failed.filter(({ remedy }) => !remedy)).toEqual([]);
      return result;
    } finally {
      mendIt();
    }
  }
  const ec2 =
    (...calls) =>
    () =>
      project.aws(...calls.map((call) => ['ec2', ...call])) && sync();
  const shell = (id, script) => () => on(id, script);

  test('a security group rule is removed', () => {
    const rule = sshFrom('org1/hop4', '10.0.128.5/32');
    const { failures, report } = verifyWith(
      ec2(['revokeSecurityGroupIngress', rule]),
      ec2(['authorizeSecurityGroupIngress', rule]),
    );
    expect(failures).toEqual([
      expect.stringMatching(
        /^security groups: org1\/hop4: sg-\w+ lacks the rule tcp\/22 from 10.0.128.5\/32$/,
      ),
      'org1/hop4: login: timeout: no answer at 10.0.128.6:22 from org1/hop3',
    ]);
    expect(report.findings.filter(({ place }) => place === 'org1/web1')).toMatchObject([
      { status: 'skipped' },
    ]);
  });

  test('rules are opened too wide', () => {
    const [into, intoOther, out] = [
      sshFrom('org1/hop4', '0.0.0.0/0'),
      sshFrom('org2/nodes', '10.0.0.0/16'),
      sshFrom('org1/hop1', '0.0.0.0/0'),
    ];
    out.IpPermissions[0].ToPort = 443;
    const rules = (verb) =>
      ec2(
        [`${verb}SecurityGroupIngress`, into],
        [`${verb}SecurityGroupIngress`, intoOther],
        [`${verb}SecurityGroupEgress`, out],
      );
    expect(verifyWith(rules('authorize'), rules('revoke')).failures).toEqual([
      expect.stringMatching(/^security groups: org1\/hop1: .* extra rule tcp\/22-443 to 0.0.0.0\/0$/),
      expect.stringMatching(/^security groups: org1\/hop4: .* extra rule tcp\/22 from 0.0.0.0\/0$/),
      expect.stringMatching(/^security groups: org2\/nodes: .* extra rule tcp\/22 from 10.0.0.0\/16$/),
      'org1/hop1: no direct internet: it can reach example.com:443',
      'org1/hop1: no shortcut: it can reach org1/hop4:22',
      'org1/hop1: no other tenant: it can reach org2/db1:22',
    ]);
  });

  test('sshd is stopped on hop 3', () => {
    const { failures } = verifyWith(
      shell('org1/hop3', 'systemctl stop ssh'),
      shell('org1/hop3', 'systemctl start ssh'),
    );
    expect(failures).toEqual(['org1/hop3: login: refused: 10.0.128.5:22 from org1/hop2: Connection refused']);
  });

  test('a host key changes, even back to the first-boot key', () => {
    const { privateKeys } = project.lab().secrets;
    const useKey = (id) =>
      shell(
        'org2/db1',
        `cd /etc/ssh; rm -f ssh_host_ed25519_key.pub; printf %s '${privateKeys[id]}' >ssh_host_ed25519_key; systemctl restart ssh`,
      );
    const { failures } = verifyWith(useKey('first-boot/org2/db1'), useKey('host/org2/db1'));
    expect(failures).toEqual([expect.stringMatching(/^org2\/db1: login: host key: it presented SHA256:/)]);
  });

  test('squid allows everything, a hop will not forward, or the jump account has a shell', () => {
    const sshd = '/etc/ssh/sshd_config.d/01-hoplab.conf';
    const { failures } = verifyWith(
      () => {
        on('proxy', `sed -i '1i http_access allow all' /etc/squid/squid.conf; systemctl restart squid`);
        on('org1/hop5', `sed -i 's/PermitOpen .*/PermitOpen none/' ${sshd}; systemctl restart ssh`);
        on('org2/hop1', `sed -i /MaxSessions/d ${sshd}; usermod -s /bin/sh jump; systemctl restart ssh`);
      },
      () => succeeds(project.hoplab('configure', 'lab')),
    );
    expect(failures).toEqual(
      expect.arrayContaining([
        'proxy: squid settings: /etc/squid/squid.conf is not as deployed',
        expect.stringMatching(
          /^org1\/web1: no unlisted site: squid on the proxy did not deny unlisted.hoplab.invalid:80/,
        ),
        expect.stringMatching(/^org2\/db1: no lab host by proxy: squid on the proxy did not deny 10\.0\./),
        expect.stringMatching(
          /^org1\/hop5: jump account: forwarding denied: jump may not open 10\.0\.129\.\d+:2222$/,
        ),
        'org2/hop1: jump account: it can run commands',
      ]),
    );
  });

  test('but not once hoplab configure has mended it', () => {
    expect(project.verify()).toMatchObject({ status: 0, failures: [] });
  });
});

test('destroy leaves nothing in AWS, the cluster or any server', () => {
  succeeds(project.destroy());
  expect(everything(project)).toEqual(before);
  expect(JSON.stringify(records())).not.toContain('.lab.lab.internal');
});
