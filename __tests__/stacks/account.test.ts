import { TerraformResource, Testing } from 'cdktf';
import { parseEnvironment } from '../../lib/environment';
import { stateWarnings } from '../../lib/lab/state/warnings';
import { addLab } from '../../stacks';
import { LAYOUTS, yamlOf } from '../support/plans';
import { synth } from '../support/synth';

const ARN = 'arn:aws:iam::111111111111';
const KEY = 'arn:aws:kms:us-east-1:111111111111:key/1';
const saved = { ...process.env };
afterEach(() => (process.env = { ...saved }));

test('each stack has a locked and encrypted key of its own', () => {
  const { lab, cluster } = synth({
    state: 's3://labs',
    account: '111111111111',
    aws: { role: `${ARN}:role/a` },
  });
  const backend = {
    bucket: 'labs',
    encrypt: true,
    use_lockfile: true,
    allowed_account_ids: ['111111111111'],
    assume_role: { role_arn: `${ARN}:role/a` },
  };
  expect([lab, cluster].map((stack) => stack.terraform.backend.s3)).toMatchObject([
    { ...backend, key: 'hoplab/dev_lab.tfstate' },
    { ...backend, key: 'hoplab/dev_cluster.tfstate' },
  ]);
});

test('the boundary, the key and the ignored tags reach their resources', () => {
  const aws = { permissionsBoundary: `${ARN}:policy/b`, kmsKey: KEY, ignoreTags: ['owner', 'cost:*'] };
  const { resource, provider } = synth({ ...LAYOUTS.ssm, aws }).lab;
  expect(resource.aws_iam_role.session_role.permissions_boundary).toBe(aws.permissionsBoundary);
  expect(resource.aws_instance.hosts.root_block_device.kms_key_id).toBe(KEY);
  expect(provider.aws[0].ignore_tags).toEqual([{ keys: ['owner'], key_prefixes: ['cost:'] }]);
});

test('a file that says protected counts before it is deployed', () => {
  const { lab, cluster } = synth({ protected: true });
  expect(lab.resource.aws_vpc.lab.lifecycle.prevent_destroy).toBe(true);
  expect(
    cluster.resource.terraform_data.preflight.provisioner[0]['local-exec'].environment.HOPLAB_PROTECTED,
  ).toBe('1');
});

test('HOPLAB_AWS_ONLY leaves the cluster stack out', () => {
  process.env.HOPLAB_AWS_ONLY = '1';
  expect(Object.keys(addLab(Testing.app(), parseEnvironment('dev', yamlOf())))).toEqual(['lab']);
});

test('local state draws a warning on a CI runner, and only there', () => {
  const warnings = (CI, settings) => (
    (process.env = { CI }),
    stateWarnings(parseEnvironment('dev', yamlOf(settings)))
  );
  expect([warnings('true'), warnings('false'), warnings('true', { state: 's3://labs' })]).toEqual([
    [expect.stringContaining('STATE IS LOCAL')],
    [],
    [],
  ]);
});

test("a user's own resource is held back by the preflight, and is gone before blockers are named", () => {
  const { lab } = addLab(Testing.app(), parseEnvironment('dev', yamlOf()));
  new TerraformResource(lab, 'mine', { terraformResourceType: 'aws_db_instance' }).addOverride(
    'vpc_security_group_ids',
    [lab.firewall.groupId('org1/nodes')],
  );
  const { resource } = JSON.parse(Testing.synth(lab));
  expect(resource.terraform_data.preflight.depends_on).toContain('aws_db_instance.mine');
  expect(resource.aws_db_instance.mine.depends_on).toEqual(['terraform_data.blockers']);
});
