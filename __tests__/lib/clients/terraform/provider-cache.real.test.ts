import { execFile, execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { lockedProviders, pinProviders } from '../../../../lib/clients/terraform/lock-file';
import { withProviderCache } from '../../../../lib/clients/terraform/provider-cache';
import { toolchainEnv, toolPath } from '../../../../sandbox/toolchain';
import { scratchFolder } from '../../../support/folders';
import { serveHttps } from '../../../support/https';
import { makeProject, ROOT } from '../../../support/project';

// A network mirror on loopback stands in for the registry. `init` starts no provider, so its package holds a line of text.
const scratch = scratchFolder();
const REQUIRED = { tls: { source: 'hashicorp/tls', version: '4.1.0' } };
let [mirror, env, downloads] = [undefined, {}, 0];

beforeAll(async () => {
  writeFileSync(join(scratch, 'terraform-provider-tls_v4.1.0'), 'provider\n', { mode: 0o755 });
  execFileSync(toolPath('python'), ['-m', 'zipfile', '-c', 'tls.zip', 'terraform-provider-tls_v4.1.0'], {
    cwd: scratch,
  });
  const archive = { url: 'tls.zip' };
  const files = {
    'index.json': { versions: { '4.1.0': {} } },
    '4.1.0.json': { archives: { linux_amd64: archive, linux_arm64: archive } },
  };
  mirror = await serveHttps(({ url, method }, response) => {
    const json = files[url.split('/').at(-1)];
    if (json) return response.setHeader('content-type', 'application/json').end(JSON.stringify(json));
    if (method === 'GET') downloads += 1;
    response.end(readFileSync(join(scratch, 'tls.zip')));
  });
  writeFileSync(join(scratch, 'ca.pem'), mirror.ca);
  writeFileSync(
    join(scratch, 'rc'),
    `provider_installation {\n network_mirror {\n url = "https://127.0.0.1:${mirror.port}/"\n }\n}\n`,
  );
  env = {
    ...process.env,
    ...toolchainEnv(),
    TF_CLI_CONFIG_FILE: join(scratch, 'rc'),
    SSL_CERT_FILE: join(scratch, 'ca.pem'),
  };
});
afterAll(() => mirror.server.close());

beforeEach(() => {
  downloads = 0;
  process.env.TF_PLUGIN_CACHE_DIR = mkdtempSync(join(scratch, 'cache-'));
});

function newStack() {
  const folder = mkdtempSync(join(scratch, 'stack-'));
  writeFileSync(
    join(folder, 'main.tf.json'),
    JSON.stringify({ terraform: { required_providers: REQUIRED } }),
  );
  return folder;
}

describe.each(['terraform', 'tofu'])('%s', (program) => {
  const init = (cwd, variables) =>
    promisify(execFile)(toolPath(program), ['init'], { cwd, env: { ...env, ...variables } });
  const cachedInit = (folder) =>
    withProviderCache(folder, REQUIRED, new AbortController().signal, (variables) => init(folder, variables));

  test('by itself downloads a cached provider again for each new stack', async () => {
    for (const folder of [newStack(), newStack()])
      await init(folder, { TF_PLUGIN_CACHE_DIR: process.env.TF_PLUGIN_CACHE_DIR });
    expect(downloads).toBe(2);
  });

  test('downloads it once for stacks that start side by side, and for one that cdktf has synthesized', async () => {
    await Promise.all([newStack(), newStack(), newStack()].map(cachedInit));
    const pinned = newStack();
    pinProviders(pinned, { tls: '4.1.0' });
    await cachedInit(pinned);
    expect([downloads, lockedProviders(pinned)]).toMatchObject([1, [{ version: '4.1.0', hasHashes: true }]]);
  });

  test('does not use a cached provider that is damaged', async () => {
    await cachedInit(newStack());
    const cache = process.env.TF_PLUGIN_CACHE_DIR;
    const file = join(
      cache,
      readdirSync(cache, { recursive: true }).find((name) => name.endsWith('_v4.1.0')),
    );
    writeFileSync(file, 'half');
    await cachedInit(newStack());
    expect([downloads, readFileSync(file, 'utf8')]).toEqual([2, 'provider\n']);
  });
});

test('plain cdktf does not download the providers a second time to lock them', async () => {
  const { cwd, write } = makeProject('dev', { folder: mkdtempSync(join(scratch, 'project-')) });
  write({ region: 'us-east-1', allowFrom: '198.51.100.7' });
  const folder = join(cwd, 'cdktf.out/stacks/dev_lab');
  // It passes every command but the plan, which would need AWS, to the real program.
  const noting = join(scratch, 'noting-terraform');
  writeFileSync(
    noting,
    `#!/bin/sh\necho "$1" >>"$0.log"\n[ "$1" = plan ] || exec ${toolPath('terraform')} "$@"\n`,
    { mode: 0o755 },
  );
  const options = { cwd, env: { ...process.env, ...toolchainEnv(), TERRAFORM_BINARY_NAME: noting } };
  await promisify(execFile)(join(ROOT, 'node_modules/.bin/cdktf'), ['diff', 'dev_lab'], options);
  expect(readFileSync(`${noting}.log`, 'utf8').match(/^(init|providers|plan)$/gm)).toEqual(['init', 'plan']);
  expect(lockedProviders(folder).map(({ hasHashes }) => hasHashes)).toEqual(Array(4).fill(true));
}, 120_000);
