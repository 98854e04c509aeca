import { junitXml, summaryLines } from '../../../../lib/operations/recreate/report';

const report = {
  lab: 'dev',
  ok: false,
  seconds: 61.5,
  phases: [
    { name: 'deploy', status: 'passed', seconds: 60 },
    { name: 'verify', status: 'failed', seconds: 1.5, detail: 'one failed\nand more' },
  ],
  findings: [
    { place: 'org1/web1', check: 'boot', status: 'failed', detail: '<b> & "\u001b[0m"', remedy: 'mend it' },
  ],
};

test('the summary has the time of each phase', () => {
  expect(summaryLines(report)).toEqual([
    'ok    deploy     60.0 s',
    'FAIL  verify      1.5 s  one failed',
    'Lab dev was NOT recreated, in 62 s.',
  ]);
});

test("JUnit counts the failures, and a host's log stays text", () => {
  const xml = junitXml(report);
  expect(xml).toContain('<testsuite name="dev: recreate" tests="2" failures="1" skipped="0" time="61.5">');
  expect(xml).toContain('>&#60;b&#62; &#38; &#34; [0m&#34;\nRemedy: mend it</failure>');
});
