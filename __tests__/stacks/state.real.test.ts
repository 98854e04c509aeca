/*
 * Real Terraform and OpenTofu on the real lab stack, against moto. Each deploy is limited to the VPC and the keys,
 * which is also what a deploy that failed halfway leaves. Each destroy is a plain one.
 */
import { existsSync, readFileSync, statSync } from 'node:fs';
import { S3 } from '@aws-sdk/client-s3';
import { STS } from '@aws-sdk/client-sts';
import { client, useAws } from '../lib/operations/sweep/support';
import { project, refusal, succeeds, tenants, TIMEOUT_MS } from './terraform-project';

useAws();

async function otherAccount() {
  const role = { RoleArn: 'arn:aws:iam::222222222222:role/other', RoleSessionName: 'other' };
  const { Credentials } = await client(STS).assumeRole(role);
  return {
    AWS_ACCESS_KEY_ID: Credentials.AccessKeyId,
    AWS_SECRET_ACCESS_KEY: Credentials.SecretAccessKey,
    AWS_SESSION_TOKEN: Credentials.SessionToken,
  };
}

const instancesOf = (state, type) =>
  JSON.parse(state).resources.find((block) => block.type === type).instances;
const stateTagIn = (state) => instancesOf(state, 'aws_vpc')[0].attributes.tags_all['hoplab:state'];
/** A line of the key that no other key has, and that JSON does not escape. */
const secretOf = (state, id) =>
  instancesOf(state, 'tls_private_key')
    .find(({ index_key }) => index_key === id)
    .attributes.private_key_openssh.split('\n')[4];
const WRONG_ACCOUNT = 'credentials are for the account 222222222222, and dev is in 123456789012';

describe('with Terraform and local state', () => {
  const lab = project('terraform');
  let deployed;
  beforeAll(() => {
    lab.synth({ tenants: tenants('org1', 'org2') }, { init: true });
    succeeds(lab.deploy());
    deployed = lab.state();
  }, TIMEOUT_MS);

  test('the state is in the project, private, and has no absolute path', () => {
    expect(statSync(lab.path('state', 'dev_lab.tfstate')).mode & 0o777).toBe(0o600);
    expect(deployed).not.toMatch(/"\/(tmp|home|root|work)\//);
  });

  test(
    "another account's credentials and another region are refused, and the state stays as it was",
    async () => {
      const other = await otherAccount();
      expect([lab.deploy(other), lab.destroy(other)]).toEqual(Array(2).fill(refusal(WRONG_ACCOUNT)));
      lab.synth({ region: 'eu-west-1' });
      expect(lab.destroy()).toEqual(
        refusal('dev is deployed in the region us-east-1, but its file says eu-west-1'),
      );
      expect(lab.state()).toBe(deployed);
    },
    TIMEOUT_MS,
  );

  test(
    "a moved checkout is the same lab, and a deploy that removes a tenant removes that tenant's keys",
    () => {
      const [leaving, staying] = ['jump/org2', 'jump/org1'].map((id) => secretOf(deployed, id));
      lab.write('access/dev/tenant/jump.org1', staying);
      lab.write('access/dev/tenant/jump.org2', leaving);
      lab.write('state/dev_lab.tfstate.expired-1', deployed);
      lab.move();
      lab.synth({}, { init: true });
      succeeds(lab.deploy());
      expect(stateTagIn(deployed)).toMatch(/^local:[0-9a-f]{12}$/);
      expect(stateTagIn(lab.state())).toBe(stateTagIn(deployed));
      expect(lab.filesWith(leaving)).toEqual([]);
      expect(lab.filesWith(staying)).toContain('access/dev/tenant/jump.org1');
    },
    TIMEOUT_MS,
  );

  test(
    'a destroy leaves no secret, and then the same lab may be deployed in another account',
    async () => {
      const operator = secretOf(deployed, 'operator');
      for (const file of [
        'access/dev/operator/operator',
        'openshift/dev/kubeconfig',
        'state/dev_cluster.tfstate.backup',
      ])
        lab.write(file, operator);
      lab.write('access/dev--other/operator/operator', 'another lab');
      succeeds(lab.destroy());
      expect([lab.filesWith(operator), lab.filesWith('PRIVATE KEY')]).toEqual([[], []]);
      expect(lab.filesWith('another lab')).toHaveLength(1);

      succeeds(lab.deploy(await otherAccount()));
      expect(instancesOf(lab.state(), 'aws_vpc')[0].attributes.owner_id).toBe('222222222222');
      expect(stateTagIn(lab.state())).toBe(stateTagIn(deployed));
      expect(statSync(lab.path('state', 'dev_lab.tfstate.backup')).mode & 0o777).toBe(0o600);
    },
    TIMEOUT_MS,
  );

  test(
    'a deploy and a destroy refuse an empty state beside a good backup, the deploy also with no new synthesis',
    () => {
      lab.write('state/dev_lab.tfstate.backup', deployed);
      lab.write('state/dev_lab.tfstate', '');
      expect(lab.deploy()).toEqual(refusal('it is empty, although its backup is not'));
      lab.synth({});
      expect(lab.destroy()).toEqual(refusal('it is empty, although its backup is not'));
      expect(lab.state()).toBe('');
      expect(readFileSync(lab.path('state', 'dev_lab.tfstate.backup'), 'utf8')).toBe(deployed);
    },
    TIMEOUT_MS,
  );
});

test(
  'OpenTofu destroys a state as 0.1.0 wrote it only in its own account, and leaves no secret, also with a linked output folder',
  async () => {
    const lab = project('tofu', { isLinked: true });
    lab.synth({}, { init: true });
    succeeds(lab.deploy());
    const state = JSON.parse(lab.state());
    const resources = state.resources.filter(
      ({ type, name }) => type !== 'external' && name !== 'forget_tenants',
    );
    const released = JSON.stringify({ ...state, resources });
    lab.write('state/dev_lab.tfstate', released);
    expect(lab.destroy(await otherAccount())).toEqual(refusal(WRONG_ACCOUNT));
    expect(lab.state()).toBe(released);
    succeeds(lab.destroy());
    expect(lab.filesWith('PRIVATE KEY')).toEqual([]);
  },
  TIMEOUT_MS,
);

test(
  'with state in S3, the id is kept in the bucket, another account is refused, and only a destroy removes the exports',
  async () => {
    const Bucket = 'lab-states';
    await client(S3).createBucket({ Bucket });
    const read = async (Key) => (await client(S3).getObject({ Bucket, Key })).Body.transformToString();
    const lab = project('terraform');
    lab.synth({ state: `s3://${Bucket}` }, { init: true });
    succeeds(lab.deploy());
    const deployed = await read('hoplab/dev_lab.tfstate');
    expect(lab.destroy(await otherAccount())).toEqual(refusal(WRONG_ACCOUNT));
    expect(await read('hoplab/dev_lab.tfstate')).toBe(deployed);
    expect((await read('hoplab/dev_lab.id')).trim()).toBe(
      instancesOf(deployed, 'external')[0].attributes.result.id,
    );

    lab.write('access/dev/operator/operator', 'exported');
    lab.synth({ state: `s3://${Bucket}`, zones: 3 });
    expect(lab.deploy()).toEqual({
      status: 0,
      output: expect.stringContaining('layout: Destruction complete'),
    });
    expect(lab.filesWith('exported')).toHaveLength(1);
    succeeds(lab.destroy());
    expect(lab.filesWith('exported')).toEqual([]);
    expect(existsSync(lab.path('state'))).toBe(false);
  },
  TIMEOUT_MS,
);
