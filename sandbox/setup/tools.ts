import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { HoplabError } from '../../lib/base/errors';
import { run } from '../run';
import { type Artifact, artifactDir } from './cache';
import { DOWNLOAD_TIMEOUT_MS, isInstalled } from './host';

/** The versions that the @cdktf/provider-* packages pin. */
const PROVIDERS = { aws: '6.25.0', external: '2.3.5', kubernetes: '2.38.0', random: '3.7.2', tls: '4.1.0' };

/** Where Terraform and OpenTofu each look for a provider. */
const REGISTRIES = ['registry.terraform.io', 'registry.opentofu.org'];

const PACKAGES = [
  'terraform=1.11',
  'opentofu=1.11',
  ...Object.entries(PROVIDERS).map(([name, version]) => `terraform-provider-${name}=${version}`),
  'moto=5.1.22',
  'flask',
  'flask-cors',
  'etcd',
  'kubernetes-server=1.34',
  'kubernetes-client=1.34',
  'openssh',
  'ansible',
  'rsync',
  'powershell',
  'actionlint',
  'tflint',
  'trivy',
];

export const tools: Artifact = {
  name: 'tools',
  description: `tools from conda-forge: ${PACKAGES.join(', ')}`,
  recipe: PACKAGES,
  async build(dir) {
    if (!isInstalled('micromamba')) {
      throw new HoplabError(
        'The sandbox installs its tools with micromamba, which is not on PATH. ' +
          'Get it as https://mamba.readthedocs.io describes, then run this again.',
      );
    }
    const source = ['--override-channels', '-c', 'conda-forge'];
    await run('micromamba', ['create', '--yes', '--quiet', '--prefix', dir, ...source, ...PACKAGES], {
      timeoutMs: DOWNLOAD_TIMEOUT_MS,
    });
  },
};

// cdktf runs `providers lock` after `init`, and that command ignores the configured mirror.
const shim = (program: string): string => `#!/bin/sh
terraform="$HOPLAB_TOOLS/bin/${program}"
if [ "$1 $2" = "providers lock" ]; then
  shift 2
  exec "$terraform" providers lock -fs-mirror="$(dirname "$0")/../mirror" "$@"
fi
exec "$terraform" "$@"
`;

// Terraform hashes a provider's package in every command, and the AWS provider has 1.2 GB. So the mirror
// holds scripts that start the real providers. They name no folder, so that lock files outlive a cache.
const PROVIDER_SCRIPTS = Object.entries(PROVIDERS).flatMap(([name, version]) => {
  const path = `hashicorp/${name}/${version}/linux_amd64/terraform-provider-${name}_v${version}`;
  const script = `#!/bin/sh\nexec "$HOPLAB_TOOLS/plugins/registry.terraform.io/${path}" "$@"\n`;
  return REGISTRIES.map((registry) => [`mirror/${registry}/${path}`, script] as const);
});

const SCRIPTS = [
  ...['terraform', 'tofu'].map((program) => [`bin/${program}`, shim(program)] as const),
  ...PROVIDER_SCRIPTS,
];

export const offlineTerraform: Artifact = {
  name: 'terraform',
  description: "Terraform's offline provider mirror",
  recipe: SCRIPTS,
  build(dir) {
    for (const [path, content] of SCRIPTS) {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      writeFileSync(join(dir, path), content, { mode: 0o755 });
    }
    const mirror = JSON.stringify(join(artifactDir(offlineTerraform), 'mirror'));
    writeFileSync(
      join(dir, 'terraformrc'),
      `provider_installation {\n  filesystem_mirror {\n    path = ${mirror}\n  }\n}\n`,
    );
    return Promise.resolve();
  },
};
