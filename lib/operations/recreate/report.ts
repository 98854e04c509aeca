import type { Finding } from '../../lab/findings';

export interface Phase {
  readonly name: string;
  readonly status: 'passed' | 'failed' | 'skipped';
  readonly seconds: number;
  readonly detail?: string;
}

export interface RecreateReport {
  readonly lab: string;
  readonly ok: boolean;
  readonly seconds: number;
  readonly phases: readonly Phase[];
  /** verify's. Empty if it did not get that far. */
  readonly findings: readonly Finding[];
}

const LABELS = { passed: 'ok  ', failed: 'FAIL', skipped: 'skip' };

export function summaryLines({ lab, ok, seconds, phases }: RecreateReport): string[] {
  const line = ({ name, status, seconds, detail = '' }: Phase): string =>
    `${LABELS[status]}  ${name.padEnd(8)}${seconds.toFixed(1).padStart(7)} s  ${detail.split('\n')[0]}`.trimEnd();
  return [...phases.map(line), `Lab ${lab} was ${ok ? '' : 'NOT '}recreated, in ${Math.round(seconds)} s.`];
}

/** One suite for the phases, and one for verify's checks. */
export function junitXml({ lab, phases, findings }: RecreateReport): string {
  const suites = [
    suite(
      `${lab}: recreate`,
      phases.map((phase) => ({ ...phase, group: lab })),
    ),
    suite(
      `${lab}: verify`,
      findings.map(({ place, check, status, detail, remedy }) => ({
        group: `${lab}.${place}`,
        name: check,
        status,
        seconds: 0,
        detail: [detail, remedy && `Remedy: ${remedy}`].filter(Boolean).join('\n'),
      })),
    ),
  ];
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    '<testsuites>',
    ...suites.flat(),
    '</testsuites>',
    '',
  ].join('\n');
}

function suite(name: string, cases: readonly (Phase & { group: string })[]): string[] {
  const count = (wanted: Phase['status']): number => cases.filter(({ status }) => status === wanted).length;
  const time = cases.reduce((sum, { seconds }) => sum + seconds, 0).toFixed(1);
  return [
    `  <testsuite name="${escape(name)}" tests="${cases.length}" failures="${count('failed')}" skipped="${count('skipped')}" time="${time}">`,
    ...cases.map(({ group, name, status, seconds, detail = '' }) => {
      const message = `message="${escape(detail.split('\n')[0] ?? '')}"`;
      const body = {
        passed: '',
        skipped: `<skipped ${message}/>`,
        failed: `<failure ${message}>${escape(detail)}</failure>`,
      }[status];
      return `    <testcase classname="${escape(group)}" name="${escape(name)}" time="${seconds}">${body}</testcase>`;
    }),
    '  </testsuite>',
  ];
}

/** XML has no way to write most control characters, which a host's log lines may hold. */
function escape(text: string): string {
  return text
    .replace(/(?![\n\t])[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, ' ')
    .replace(/[<>&"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
}
