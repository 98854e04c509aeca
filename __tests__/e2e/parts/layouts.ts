import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { policyOf } from '../../../lib/operations/iam';
import { LAYOUTS, planOf } from '../../support/plans';
import { everything, makeProject, MINUTES, ROOT, succeeds, sync } from '../../support/project';

/**
 * The life of some files of environments/, side by side, since most of a deploy is the provider's waiting.
 * Each is deployed and destroyed under its own IAM policy.
 * Each has the checks that verify must pass, and a function that tries its promises.
 */
export function layoutTests(layouts) {
  const names = Object.keys(layouts);
  const projects = Object.fromEntries(names.map((name) => [name, makeProject(name, { confined: true })]));
  const limit = pLimit(5);
  const onAll = async (action) => {
    const results = await Promise.all(
      names.map((name) => limit(() => projects[name][action]({ later: true }))),
    );
    return Object.fromEntries(names.map((name, index) => [name, results[index]]));
  };
  // A shared sandbox has other tests' labs too.
  const inSandbox = () =>
    process.env.SHARED_SANDBOX
      ? names.flatMap((name) => everything(projects[name], name))
      : everything(projects[names[0]]);
  let before, deployed;

  beforeAll(async () => {
    before = inSandbox();
    for (const name of names) {
      const file = readFileSync(join(ROOT, 'environments', `${name}.yaml`), 'utf8');
      const boundary = /^entry: ssm/m.test(file) && makeBoundary(projects[name], name);
      projects[name].write(boundary ? `${file}aws: { permissionsBoundary: '${boundary}' }\n` : file);
    }
    deployed = await onAll('deploy');
  }, 30 * MINUTES);

  test.each(names)('%s deploys, verifies and keeps its promises', (name) => {
    const { checks, prove } = layouts[name];
    const { output } = succeeds(deployed[name]);
    for (const check of checks) expect(output).toMatch(new RegExp(`ok +.*[:,] ${check}(,|\\s*$)`, 'm'));
    expect(output).toContain(`Lab ${name} is verified`);
    succeeds(
      projects[name].exec([
        'sh',
        '-c',
        `terraform -chdir="$CDKTF_OUTPUT/stacks/${name}_lab" plan -detailed-exitcode`,
      ]),
    );
    prove?.(projects[name]);
  });

  test('destroy leaves nothing', async () => {
    expect(inSandbox()).not.toEqual(before);
    Object.values(await onAll('destroy')).forEach(succeeds);
    expect(inSandbox()).toEqual(before);
  });
}

/** The ARN of a new policy that is fit to be `aws.permissionsBoundary`. */
export function makeBoundary(project, PolicyName) {
  const PolicyDocument = JSON.stringify(policyOf(planOf(LAYOUTS.ssm), 'boundary'));
  return project.aws(['iam', 'createPolicy', { PolicyName, PolicyDocument }])[0].Policy.Arn;
}

export function publicAddresses(project) {
  const [{ Reservations }] = project.aws([
    'ec2',
    'describeInstances',
    { Filters: [{ Name: 'tag:hoplab:lab', Values: [project.lab().manifest.plan.lab] }] },
  ]);
  const instances = Reservations.flatMap(({ Instances }) => Instances);
  expect(instances.length).toBeGreaterThan(1);
  return instances.flatMap(({ PublicIpAddress }) => PublicIpAddress ?? []);
}

/** Each site's HTTP status as a host sees it, or what the proxy answered, or 000 for silence. */
export function statusesFrom(project, host, ...urls) {
  const script = `for url in ${urls.join(' ')}; do curl -ksm 3 -o /dev/null -w '%{http_code} ' $url; done; true`;
  return succeeds(project.ssh(host, script)).stdout.trim();
}

/** Adds a rule by hand, as a careless administrator would. */
export function openEgress(project, group, CidrIp, port) {
  const GroupId = project.lab().manifest.groupIds[group];
  const IpPermissions = [{ IpProtocol: 'tcp', FromPort: port, ToPort: port, IpRanges: [{ CidrIp }] }];
  project.aws(['ec2', 'authorizeSecurityGroupEgress', { GroupId, IpPermissions }]);
  sync();
}
