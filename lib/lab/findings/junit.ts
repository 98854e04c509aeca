import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { sumBy } from 'es-toolkit';
import junit from 'junit-report-builder';
import { InputError, messageOf } from '../../base/errors';
import type { Finding } from '.';

export interface TestCase extends Pick<Finding, 'status' | 'detail'> {
  readonly group: string;
  readonly name: string;
  readonly seconds: number;
}

/** By the names of its suites. */
export function junitXml(suites: Readonly<Record<string, readonly TestCase[]>>): string {
  const report = junit.newBuilder();
  for (const [title, cases] of Object.entries(suites)) {
    const time = Number(sumBy(cases, ({ seconds }) => seconds).toFixed(1));
    const suite = report.testSuite().name(title).time(time);
    for (const { group, name, status, seconds, detail = '' } of cases) {
      const test = suite.testCase().className(group).name(name).time(seconds);
      // The library escapes only the first of these, and a second would end the CDATA section.
      const text = detail.replaceAll(']]>', ']] >');
      if (status === 'failed') test.failure(detail.split('\n')[0]).stacktrace(text);
      if (status === 'skipped') test.skipped().standardOutput(text);
    }
  }
  return `${report.build()}\n`;
}

export function verifySuite(lab: string, findings: readonly Finding[]): Record<string, TestCase[]> {
  const cases = findings.map(({ place, check, status, detail, remedy }) => ({
    group: `${lab}.${place}`,
    name: check,
    status,
    seconds: 0,
    detail: [detail, remedy && `Remedy: ${remedy}`].filter(Boolean).join('\n'),
  }));
  return { [`${lab}: verify`]: cases };
}

export function writeJunit(file: string, text: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  } catch (error) {
    throw new InputError(`--junit: cannot write ${file}: ${messageOf(error)}`);
  }
}
