import { AWS_ENDPOINT } from '../../sandbox/addresses';
import { operatorEnv } from '../../sandbox/enter';
import { AWX_TOKEN, OCTOPUS_API_KEY } from '../../sandbox/logins';
import { statePath } from '../../sandbox/state';

test('exec keeps ordinary variables and drops those that lead out of the sandbox', () => {
  const env = operatorEnv({
    HOPLAB_ENV: 'dev',
    AWS_PROFILE: 'mine',
    AWS_SESSION_TOKEN: 'mine',
    AWS_SECRET_ACCESS_KEY: 'mine',
    AWS_ENDPOINT_URL_EC2: 'mine',
    KUBECONFIG: 'mine',
    KUBE_HOST: 'mine',
    https_proxy: 'mine',
    NO_PROXY: 'mine',
  });
  expect(Object.values(env)).not.toContain('mine');
  expect(env).toMatchObject({ HOPLAB_ENV: 'dev', AWS_ENDPOINT_URL: AWS_ENDPOINT });
});

test("exec has the sandbox's Puppet, Octopus and AWX credentials, and none of the caller's", () => {
  const env = operatorEnv({
    PUPPET_KEY: 'mine',
    PUPPET_SERVER: 'mine',
    OCTOPUS_API_KEY: 'mine',
    OCTOPUS_URL: 'mine',
    AWX_TOKEN: 'mine',
    AWX_HOST: 'mine',
  });
  expect(Object.values(env)).not.toContain('mine');
  expect(env).toMatchObject({
    PUPPET_CA: statePath('puppet-ca.crt'),
    PUPPET_CERT: statePath('puppet-client.crt'),
    PUPPET_KEY: statePath('puppet-client.key'),
    OCTOPUS_API_KEY,
    AWX_TOKEN,
  });
});

test("a rehearsal has its own state and output, apart from a real lab's", () => {
  expect(operatorEnv({ HOPLAB_HOME: 'real', CDKTF_OUTPUT: 'cdktf.out' })).toMatchObject({
    HOPLAB_HOME: 'real/sandbox',
    CDKTF_OUTPUT: 'real/sandbox/cdktf.out',
  });
});
