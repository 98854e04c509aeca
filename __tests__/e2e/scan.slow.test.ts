import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  exampleWithoutServers,
  makeProject,
  MINUTES,
  ROOT,
  succeeds,
  sync,
  useSandbox,
} from '../support/project';

jest.setTimeout(10 * MINUTES);
useSandbox('--no-puppet', '--no-pods');

const project = makeProject('lab');
const { on } = project;

beforeAll(() => {
  project.write(exampleWithoutServers());
  succeeds(project.deploy({ stacks: 'lab_lab' }));
});

test('the example lab has only the trivy findings that the docs explain', () => {
  // A plan, because trivy does not read nested blocks in Terraform's JSON syntax.
  const script = `cd "$CDKTF_OUTPUT/stacks/lab_lab" && terraform plan -refresh=false -out=plan >/dev/null && mkdir scan && terraform show -json plan >scan/plan.json &&
      trivy config --quiet --skip-check-update --skip-version-check --disable-telemetry --format json scan`;
  const { Results } = JSON.parse(succeeds(project.exec(['sh', '-c', script])).stdout);
  const found = Results.flatMap(({ Misconfigurations = [] }) => Misconfigurations.map(({ ID }) => ID));
  const explained = readFileSync(join(ROOT, 'docs', 'security.md'), 'utf8').match(/AWS-\d{4}/g);
  expect(new Set(found)).toEqual(new Set(explained));
});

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
