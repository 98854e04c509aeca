import { messageOf } from '../../base/errors';
import { EnvironmentError } from '../../environment/problems';
import { failed, type Finding } from '../../lab/findings';
import { examine } from '../../lab/findings/readiness';
import { type Counts, countsOf, findingLines } from '../../lab/findings/report';
import { findSettings, labNames } from '../../lab/state/settings';
import { examineLab } from './lab';
import { toolChecks } from './tools';

export interface Diagnosis {
  /** Whether nothing failed. Some checks may have been skipped. */
  readonly ok: boolean;
  readonly counts: Counts;
  readonly findings: readonly Finding[];
}

export async function diagnose(name = process.env.HOPLAB_ENV): Promise<Diagnosis> {
  if (name) refuseUnknown(name);
  const parts = await Promise.all([examine('tools', toolChecks()), name ? examineLab(name) : examineEach()]);
  const findings = parts.flat();
  const counts = countsOf(findings);
  return { ok: counts.failed === 0, counts, findings };
}

export function diagnosisLines({ counts, findings }: Diagnosis): string[] {
  const lines = findings.flatMap(findingLines);
  return [...lines, `${counts.failed} failed, ${counts.skipped} not made, ${counts.passed} passed.`];
}

/** A mistyped name is bad usage, where a fault in a file is a finding. */
function refuseUnknown(name: string): void {
  try {
    findSettings(name);
  } catch (error) {
    if (!(error instanceof EnvironmentError)) throw error;
  }
}

async function examineEach(): Promise<Finding[]> {
  let names: string[];
  try {
    names = labNames();
  } catch (error) {
    const verdict = failed(messageOf(error), "mend that, or run this in the project's folder");
    return [{ place: 'project', check: 'files', ...verdict }];
  }
  return (await Promise.all(names.map(examineLab))).flat();
}
