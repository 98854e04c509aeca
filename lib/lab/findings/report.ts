import { countBy } from 'es-toolkit';
import type { Finding } from '.';

export type Counts = Readonly<Record<Finding['status'], number>>;

export const STATUS_WORDS = { passed: 'ok', failed: 'FAIL', skipped: 'skip' } as const;

export function countsOf(findings: readonly Finding[]): Counts {
  const { passed = 0, failed = 0, skipped = 0 } = countBy(findings, ({ status }) => status);
  return { passed, failed, skipped };
}

export function findingLines({ status, place, check, cause, detail = '', remedy }: Finding): string[] {
  const [first, ...more] = detail.split('\n');
  return [
    `${STATUS_WORDS[status].padEnd(5)} ${[place, check, cause, first].filter(Boolean).join(': ')}`,
    ...more.map((line) => `        ${line}`),
    ...(remedy ? [`      Remedy: ${remedy}`] : []),
  ];
}
