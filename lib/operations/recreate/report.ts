import type { Finding } from '../../lab/findings';
import { junitXml, verifySuite } from '../../lab/findings/junit';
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
export function recreateXml({ lab, phases, findings }: RecreateReport): string {
  const cases = phases.map((phase) => ({ ...phase, group: lab }));
  return junitXml({ [`${lab}: recreate`]: cases, ...verifySuite(lab, findings) });
}
