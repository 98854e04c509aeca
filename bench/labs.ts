import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { packageText } from '../lib/base/package-files';

export interface Size {
  readonly tenants: number;
  /** In each tenant. */
  readonly hops: number;
  readonly nodes: number;
}

/** Without its playbook and its check, which the release could not read. */
export const example = (): object =>
  parse(packageText('environments/lab.yaml'), (key, value) =>
    key === 'provision' || key === 'checks' ? undefined : value,
  ) as object;

/** The example lab, with its cluster and servers, and other tenants. */
export function exampleOfSize({ tenants, hops, nodes }: Size): object {
  return {
    ...example(),
    awx: { url: 'https://awx.example.com', organization: 'Default' },
    tenants: numbered(tenants, 'org', (slot) => ({
      slot,
      jumphosts: hops,
      nodes: numbered(nodes, 'web', () => ({})),
    })),
  };
}

export function writeLabs(project: string, labs: Readonly<Record<string, object>>): void {
  mkdirSync(join(project, 'environments'), { recursive: true });
  for (const [name, settings] of Object.entries(labs))
    writeFileSync(join(project, 'environments', `${name}.yaml`), stringify(settings));
}

export function writeProjectFile(project: string, appArguments: readonly string[]): void {
  const app = ['node', ...appArguments.map((path) => JSON.stringify(path))].join(' ');
  const config = { language: 'typescript', app, projectId: 'bench', sendCrashReports: 'false' };
  writeFileSync(join(project, 'cdktf.json'), JSON.stringify(config));
}

/** The sandbox does not boot Debian 12, so no guest competes for the processor. Each tenant has one hop. */
export function unbootedLab({ tenants, nodes }: Omit<Size, 'hops'>): object {
  const machine = { image: 'debian-12' };
  return {
    region: 'us-east-1',
    allowFrom: '198.51.100.7',
    defaults: machine,
    proxy: machine,
    tenants: numbered(tenants, 'org', (slot) => ({
      slot,
      jumphosts: [machine],
      nodes: numbered(nodes, 'web', () => ({})),
    })),
  };
}

/** The text of a Terraform override file under which these steps do nothing. */
export function withoutSteps(steps: readonly string[]): string {
  const nothing = { provisioner: [{ 'local-exec': { command: 'true' } }] };
  return JSON.stringify({
    resource: { terraform_data: Object.fromEntries(steps.map((step) => [step, nothing])) },
  });
}

function numbered(count: number, prefix: string, value: (n: number) => object): object {
  return Object.fromEntries(Array.from({ length: count }, (_, n) => [`${prefix}${n + 1}`, value(n + 1)]));
}
