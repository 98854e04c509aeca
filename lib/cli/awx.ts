import { join, relative } from 'node:path';
import type { Command } from 'commander';
import { mapValues } from 'es-toolkit';
import { stringify } from 'yaml';
import { InputError } from '../base/errors';
import { privatePath, writePrivateFile } from '../base/private-files';
import { get } from '../base/records';
import type { AwxTenant } from '../clients/awx/types';
import { inventoryYaml } from '../lab/inventory/format';
import { openLab, readTokenSecrets } from '../lab/state/lab';
import { labCommand } from '../lab/state/stacks';
import { awxTenant, clusterCredential } from '../operations/container-groups/awx/tenant';
import { withJsonFailure } from './json-failure';

interface Sheet {
  readonly name: string;
  readonly clusterUrl: string;
  readonly username: string;
  readonly podSpecOverride: string;
  /** Paths. Secrets are never printed, as this may run in a pipeline. */
  readonly files: Readonly<Record<string, string>>;
}

export function addCommand(program: Command): void {
  program
    .command('awx')
    .description('print what to paste into AWX, for a lab with no awx section')
    .argument('<env>', 'the lab')
    .argument('[tenant]', 'all if left out')
    .option('--json', 'print JSON')
    .action(async (name: string, only: string | undefined, { json }: { json?: boolean }) => {
      const lab = await withJsonFailure(json, () => openLab(name));
      const { plan } = lab.manifest;
      const secrets = await withJsonFailure(json, () => readTokenSecrets(plan.lab));
      const sheets = tenantsOf(plan.lab, Object.keys(secrets), only).map((tenant) => {
        const secret = get(secrets, tenant);
        const token = { token: get(secret, 'token'), ca: get(secret, 'ca.crt') };
        const wanted = awxTenant(lab, tenant, clusterCredential(plan, token));
        return sheetOf(wanted, privatePath('access', plan.lab, 'awx', tenant));
      });
      console.log(json ? JSON.stringify(sheets, null, 2) : sheets.map(formatSheet).join('\n'));
    });
}

function tenantsOf(lab: string, deployed: readonly string[], only: string | undefined): readonly string[] {
  if (deployed.length === 0) {
    throw new InputError(
      `${lab} has no namespaces. Give it "cluster: {}", and run: ${labCommand('deploy', lab)}`,
    );
  }
  if (only === undefined) return deployed;
  if (deployed.includes(only)) return [only];
  throw new InputError(`"${only}" has no namespace in ${lab}. Tenants that do: ${deployed.join(', ')}.`);
}

function sheetOf({ name, cluster, machine, pod, inventory }: AwxTenant, folder: string): Sheet {
  const contents: Record<string, string> = {
    token: cluster.token,
    'ca.crt': cluster.ca,
    'machine.key': machine.privateKey,
    ...(machine.password !== undefined && { password: machine.password }),
    'inventory.yaml': inventoryYaml(inventory),
  };
  const files = mapValues(contents, (content, file) => {
    writePrivateFile(join(folder, file), content);
    return relative('.', join(folder, file));
  });
  const podSpecOverride = stringify(pod, { version: '1.1', aliasDuplicateObjects: false });
  return { name, clusterUrl: cluster.url, username: machine.username, podSpecOverride, files };
}

function formatSheet({ name, clusterUrl, username, podSpecOverride, files }: Sheet): string {
  return [
    `# ${name}`,
    '# 1. A credential of the type "OpenShift or Kubernetes API Bearer Token", with "Verify SSL" on:',
    '#      Organization     none. Leave it empty and grant nobody a role: whoever may use it can read the jump keys',
    `#      API endpoint     ${clusterUrl}`,
    `#      Bearer token     in ${files.token}`,
    `#      CA data          in ${files['ca.crt']} (without it, AWX checks no certificate)`,
    '# 2. A credential of the type "Machine":',
    `#      Username         ${username}`,
    `#      SSH private key  in ${files['machine.key']}`,
    ...(files.password ? [`#      Password         in ${files.password}`] : []),
    `# 3. An inventory with the hosts and variables of ${files['inventory.yaml']}`,
    '# 4. A container group with the first credential and the pod specification below. Link it to that inventory alone:',
    "#    a link to the organization would send all of that organization's other jobs into the lab's pods.",
    '---',
    podSpecOverride,
  ].join('\n');
}
