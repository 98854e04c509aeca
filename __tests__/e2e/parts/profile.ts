import { METADATA_ADDRESS } from '../../../sandbox/addresses';
import { succeeds } from '../../support/project';

/** For the tenant's `allow`. */
export const STS = 'sts.us-east-1.amazonaws.com';

export const createProfile = (project, name) =>
  project.aws(
    ['iam', 'createRole', { RoleName: name, AssumeRolePolicyDocument: '{}' }],
    ['iam', 'createInstanceProfile', { InstanceProfileName: name }],
    ['iam', 'addRoleToInstanceProfile', { InstanceProfileName: name, RoleName: name }],
  );

// The stand-in has an address of the sandbox's own, which no_proxy does not list.
const READ_PROFILE = `ask() { curl -fsS -m 5 --noproxy '*' "\${@:2}" "http://${METADATA_ADDRESS}/latest/$1" 2>&1; }
  token=$(ask api/token -X PUT -H 'x-aws-ec2-metadata-token-ttl-seconds: 60')
  ask meta-data/iam/info -H "x-aws-ec2-metadata-token: $token"; echo`;

/** What a node's metadata says of its profile. */
export const profileOn = (project, id) => succeeds(project.ssh(id, READ_PROFILE)).stdout;

export function profileTest(project, id, name) {
  test(`${id} finds its profile in its metadata, and reaches only the API of AWS that its tenant lists`, () => {
    // The stand-in gives no credentials, so the call is signed with made-up ones.
    const script = `${READ_PROFILE}; echo "$no_proxy"
      curl -fsS -m 20 --aws-sigv4 aws:amz:us-east-1:sts --user sandbox:made-up \\
        -d 'Action=GetCallerIdentity&Version=2011-06-15' https://${STS}/ | tr -d '\\n'; echo
      curl -s -m 20 -w '%{http_connect}' https://ec2.us-east-1.amazonaws.com/ || true`;
    expect(succeeds(project.ssh(id, script)).stdout.split('\n')).toEqual([
      expect.stringContaining(`:instance-profile/${name}"`),
      expect.stringContaining(',169.254.169.254,'),
      expect.stringContaining('<GetCallerIdentityResult>'),
      '403',
    ]);
  });
}
