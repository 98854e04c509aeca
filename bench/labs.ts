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

export const example = (): object => parse(packageText('environments/lab.yaml')) as object;

/** The example lab, with its cluster and servers, and other tenants. */
export function exampleOfSize({ tenants, hops, nodes }: Size): object {
  const numbered = (count: number, prefix: string, value: (n: number) => object): object =>
    Object.fromEntries(Array.from({ length: count }, (_, n) => [`${prefix}${n + 1}`, value(n + 1)]));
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
