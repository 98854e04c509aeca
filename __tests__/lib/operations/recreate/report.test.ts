import { recreateXml, summaryLines } from '../../../../lib/operations/recreate/report';

const report = {
  lab: 'dev',
  ok: false,
  seconds: 61.5,
  phases: [
    { name: 'deploy', status: 'passed', seconds: 60 },
    { name: 'verify', status: 'failed', seconds: 1.5, detail: 'one failed\nand more' },
  ],
  findings: [
    {
      place: 'org1/web1',
      check: 'boot',
      status: 'failed',
      detail: '<b> & "\u001b[0m"]]>]]>',
      remedy: 'mend it',
    },
    { place: 'org1/web2', check: 'boot', status: 'skipped', detail: 'no login' },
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
  const xml = recreateXml(report);
  expect(xml).toContain(
    '<testsuite name="dev: recreate" time="61.5" tests="2" failures="1" errors="0" skipped="0">',
  );
  expect(xml).toContain('<failure message="&lt;b> &amp; &quot;[0m&quot;]]>]]>">');
  expect(xml).toContain('<![CDATA[<b> & "[0m"]] >]] >\nRemedy: mend it]]>');
  expect(xml).toMatch(/<skipped\/>\s*<system-out>\s*<!\[CDATA\[no login]]>/);
});
