import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { IAM } from '@aws-sdk/client-iam';
import { clientSettings } from '../../lib/clients/aws/client';
import { freePort } from '../../sandbox/loopback/sshd';
import { waitFor } from '../../sandbox/run';
import { toolPath } from '../../sandbox/toolchain';

const LAUNCHER = join(__dirname, '../../sandbox/aws/moto-launcher.py');
export const ADMINISTRATOR = { AWS_ACCESS_KEY_ID: 'AKIATEST', AWS_SECRET_ACCESS_KEY: 'test' };

/** The sandbox's AWS API on loopback, for the tests of the calling file. The process's variables lead to it. */
export function useAwsApi(callsFile = '/dev/null') {
  let moto;
  beforeAll(async () => {
    const port = await freePort();
    moto = spawn(toolPath('python'), ['-B', LAUNCHER, '127.0.0.1', String(port), callsFile], {
      stdio: 'ignore',
    });
    for (const name of Object.keys(process.env)) if (name.startsWith('AWS_')) delete process.env[name];
    Object.assign(process.env, ADMINISTRATOR, {
      AWS_ENDPOINT_URL: `http://127.0.0.1:${port}`,
      AWS_EC2_METADATA_DISABLED: 'true',
      AWS_CONFIG_FILE: '/dev/null',
      AWS_SHARED_CREDENTIALS_FILE: '/dev/null',
    });
    await waitFor('moto', 110_000, () => setAccount({}).catch(() => false));
  }, 120_000);
  afterAll(() => moto.kill());
}

/** Changes what `hoplab sandbox account` changes. */
export const setAccount = (changes) =>
  fetch(`${process.env.AWS_ENDPOINT_URL}/sandbox/account`, { method: 'POST', body: JSON.stringify(changes) });

/** As the daemon does: the changes of records among the first `writes` are in force, and later ones are pending. */
export const reportServed = (writes) =>
  fetch(`${process.env.AWS_ENDPOINT_URL}/sandbox/served`, { method: 'PUT', body: String(writes) });

export const clientOf = (Client, { AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY } = ADMINISTRATOR) =>
  new Client({
    ...clientSettings({ region: 'us-east-1' }),
    credentials: { accessKeyId: AWS_ACCESS_KEY_ID, secretAccessKey: AWS_SECRET_ACCESS_KEY },
    maxAttempts: 1,
  });

let users = 0;

/** The variables of a new user who has only these managed policies. */
export async function userWith(...policies) {
  const [iam, UserName] = [clientOf(IAM), `user${++users}`];
  await iam.createUser({ UserName });
  for (const [index, policy] of policies.entries()) {
    const input = { PolicyName: `${UserName}-${index}`, PolicyDocument: JSON.stringify(policy) };
    await iam.attachUserPolicy({ UserName, PolicyArn: (await iam.createPolicy(input)).Policy.Arn });
  }
  const { AccessKeyId, SecretAccessKey } = (await iam.createAccessKey({ UserName })).AccessKey;
  return { AWS_ACCESS_KEY_ID: AccessKeyId, AWS_SECRET_ACCESS_KEY: SecretAccessKey };
}

/** An instance profile that holds a new role. */
export async function makeProfile(InstanceProfileName, RoleName = InstanceProfileName, Path = '/') {
  const iam = clientOf(IAM);
  await iam.createRole({ RoleName, Path, AssumeRolePolicyDocument: '{}' });
  await iam.createInstanceProfile({ InstanceProfileName });
  await iam.addRoleToInstanceProfile({ InstanceProfileName, RoleName });
}

/** The code of AWS's refusal, or `ok`. */
export const outcome = (call) =>
  call.then(
    () => 'ok',
    ({ name }) => name,
  );
