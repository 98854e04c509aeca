import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { toolchainEnv } from '../../../../sandbox/toolchain';
import { scratchFolder } from '../../../support/folders';
import { serveHttps } from '../../../support/https';
import { yamlOf } from '../../../support/plans';
import { ROOT } from '../../../support/project';
import { failure, PASS, skip } from './support';

const folder = scratchFolder();
const tenants = { a: { slot: 1, nodes: { web: {} }, provision: [{ playbook: 'site.yml' }] } };

/** Runs the command in a new project, with no AWS credentials. */
function doctor(args, files, env = () => ({})) {
  const cwd = mkdtempSync(join(folder, 'project-'));
  for (const name of ['environments', 'bin']) mkdirSync(join(cwd, name));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text, { mode: 0o755 });
  if (!files['bin/terraform']) symlinkSync(join(ROOT, 'node_modules'), join(cwd, 'node_modules'));
  const options = {
    cwd,
    env: { ...toolchainEnv(), HOME: cwd, KUBECONFIG: join(cwd, 'kubeconfig'), ...env(cwd) },
  };
  return new Promise((resolve) => {
    execFile(
      process.execPath,
      [join(ROOT, 'scripts/hoplab.js'), 'doctor', ...args],
      options,
      (error, stdout, stderr) => {
        const findings = args.includes('--json') ? JSON.parse(stdout).findings : [];
        const found = Object.fromEntries(findings.map((each) => [`${each.place} ${each.check}`, each]));
        resolve({ status: error?.code ?? 0, stdout, stderr, found });
      },
    );
  });
}

test('the real tools pass, and one bad file does not hide another lab', async () => {
  const files = {
    'environments/bad.yaml': 'region: 7',
    'environments/dev.yaml': yamlOf({ tenants }),
    'environments/site.yml': '[]',
  };
  const { status, found } = await doctor(['--json'], files, () => ({ TERRAFORM_BINARY_NAME: 'tofu' }));
  expect(status).toBe(1);
  expect(found).toMatchObject({
    'tools Node.js': PASS,
    'tools tofu': { ...PASS, detail: expect.stringMatching(/^1\.11\./) },
    'tools cdktf': PASS,
    'tools ssh': PASS,
    'bad file': failure(/bad\.yaml/),
    'dev file': PASS,
    'dev Ansible': { ...PASS, detail: expect.stringContaining('ansible-playbook [core ') },
    'dev AWS credentials': failure(/Cannot sign in/),
    'dev permissions': skip(/credentials/),
    'dev cluster': failure(/No kubeconfig/, /KUBECONFIG/),
  });
});

test('old and missing tools fail, each with its remedy', async () => {
  const files = {
    'bin/terraform': '#!/bin/sh\necho Terraform v1.9.8',
    'environments/dev.yaml': yamlOf({ entry: 'ssm', allowFrom: undefined, cluster: undefined, tenants }),
    'environments/site.yml': '[]',
  };
  const { status, stdout } = await doctor(['dev'], files, (cwd) => ({ PATH: join(cwd, 'bin') }));
  expect(status).toBe(1);
  expect(stdout).toMatch(
    /FAIL {2}tools: terraform: version 1.9.8 is older than 1.10\n +Remedy: install Terraform/,
  );
  expect(stdout).toMatch(/FAIL {2}tools: cdktf: cdktf is not installed.*\n +Remedy: run npm ci/);
  expect(stdout).toMatch(/FAIL {2}tools: ssh: it is not on the PATH\n +Remedy/);
  expect(stdout).toMatch(/FAIL {2}dev: session-manager-plugin: .*not on the PATH\n +Remedy/);
  expect(stdout).toMatch(
    /FAIL {2}dev: Ansible: ansible-playbook is not on the PATH\n +Remedy: install Ansible/,
  );
});

test('a mistyped lab is bad usage', async () => {
  const { status, stderr } = await doctor(['deb'], { 'environments/dev.yaml': yamlOf() });
  expect([status, stderr]).toEqual([2, expect.stringContaining('no environment "deb"')]);
});

// A stand-in for the one call. The real API is in the sandbox.
test("the cluster's API is asked what each context's user may do", async () => {
  const { server, port, ca } = await serveHttps(async (request, response) => {
    const { spec } = await json(request);
    const user = atob(request.headers.authorization.split(' ')[1]).replace('token of ', '');
    const allowed = user === 'admin' || spec.resourceAttributes.resource !== 'namespaces';
    response.writeHead(user === 'expired' ? 401 : 201, { 'content-type': 'application/json' });
    response.end(JSON.stringify({ spec, status: { allowed } }));
  });
  const url = `https://localhost:${port}`;
  const users = ['admin', 'viewer', 'expired'];
  const clusters = {
    trusted: { server: url, 'certificate-authority-data': btoa(ca) },
    untrusted: { server: url },
    unchecked: { server: url, 'insecure-skip-tls-verify': true },
  };
  const contexts = [
    ...users.map((user) => ({ name: user, context: { user, cluster: 'trusted' } })),
    ...['untrusted', 'unchecked'].map((cluster) => ({ name: cluster, context: { user: 'admin', cluster } })),
  ];
  const lab = (context) => [`environments/${context}.yaml`, yamlOf({ cluster: { context } })];
  const { found } = await doctor(['--json'], {
    ...Object.fromEntries([...contexts.map(({ name }) => name), 'absent'].map(lab)),
    'environments/behind.yaml': yamlOf({
      cluster: { context: 'admin', viaProxy: true, api: 'https://api.example.com:6443' },
    }),
    kubeconfig: JSON.stringify({
      clusters: Object.entries(clusters).map(([name, cluster]) => ({ name, cluster })),
      users: users.map((name) => ({ name, user: { token: btoa(`token of ${name}`) } })),
      contexts,
    }),
  });
  server.close().closeAllConnections();
  expect(found).toMatchObject({
    'admin cluster': PASS,
    'viewer cluster': failure(/viewer may not create namespaces, delete namespaces$/),
    'expired cluster': failure(/401/, /log in/),
    'untrusted cluster': failure(/self.signed/),
    'unchecked cluster': skip(/no credential was sent/),
    'absent cluster': failure(/context "absent"/),
    'behind cluster': skip(/not deployed/),
  });
});
