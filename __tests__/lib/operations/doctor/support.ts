import { examine } from '../../../../lib/lab/findings/readiness';

/** The findings by the name of their check. */
export async function findingsOf(checks, deadlineMs = undefined) {
  return Object.fromEntries((await examine('here', checks, deadlineMs)).map((each) => [each.check, each]));
}

export const failure = (detail, remedy = /./) => ({
  status: 'failed',
  detail: expect.stringMatching(detail),
  remedy: expect.stringMatching(remedy),
});
export const skip = (detail) => ({ status: 'skipped', detail: expect.stringMatching(detail) });
export const PASS = { status: 'passed' };
