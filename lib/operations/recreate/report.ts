import { sumBy } from 'es-toolkit';
import junit, { type TestSuite } from 'junit-report-builder';
import type { Finding } from '../../lab/findings';
import { STATUS_WORDS } from '../../lab/findings/report';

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

export function summaryLines({ lab, ok, seconds, phases }: RecreateReport): string[] {
  const line = ({ name, status, seconds, detail = '' }: Phase): string =>
    `${STATUS_WORDS[status].padEnd(5)} ${name.padEnd(8)}${seconds.toFixed(1).padStart(7)} s  ${detail.split('\n')[0]}`.trimEnd();
  return [...phases.map(line), `Lab ${lab} was ${ok ? '' : 'NOT '}recreated, in ${Math.round(seconds)} s.`];
}

/** One suite for the phases, and one for verify's checks. */
export function junitXml({ lab, phases, findings }: RecreateReport): string {
  const report = junit.newBuilder();
  const time = Number(sumBy(phases, ({ seconds }) => seconds).toFixed(1));
  const recreate = report.testSuite().name(`${lab}: recreate`).time(time);
  for (const phase of phases) addCase(recreate, lab, phase);
  const verify = report.testSuite().name(`${lab}: verify`).time(0);
  for (const { place, check: name, status, detail, remedy } of findings) {
    const text = [detail, remedy && `Remedy: ${remedy}`].filter(Boolean).join('\n');
    addCase(verify, `${lab}.${place}`, { name, status, seconds: 0, detail: text });
  }
  return `${report.build()}\n`;
}

function addCase(suite: TestSuite, group: string, { name, status, seconds, detail = '' }: Phase): void {
  const test = suite.testCase().className(group).name(name).time(seconds);
  // The library escapes only the first of these, and a second would end the CDATA section.
  const text = detail.replaceAll(']]>', ']] >');
  if (status === 'failed') test.failure(detail.split('\n')[0]).stacktrace(text);
  if (status === 'skipped') test.skipped().standardOutput(text);
}
