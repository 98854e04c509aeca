import { setTimeout as sleep } from 'node:timers/promises';
import { releaseFolder } from '../../bench/release';
import { newRunner, pipelineLab, prepareBucket, tracesOf } from '../support/pipeline';
import { MINUTES, records, ROOT, succeeds, useSandbox } from '../support/project';
import { unbootedRunner } from '../support/unbooted';

jest.setTimeout(30 * MINUTES);
useSandbox('--no-pods');

/** Each waits a moment, so that the calls which the line announces have been made. */
const POINTS = [
  /network: started/,
  /hosts: started/,
  /set-up: started/,
  /enrolled in Puppet/,
  /container groups: started/,
];

test.concurrent.each([
  ['local', undefined],
  ['bucket', 's3://lab-state'],
])('with %s state, a deploy that loses its machine at five moments goes on each time', async (lab, state) => {
  const runner = newRunner(lab, pipelineLab({ state }), { confined: true });
  if (state) await prepareBucket(runner, lab);
  const deploy = ['deploy', lab, '--yes'];
  let said = '';
  for (const point of POINTS) {
    const run = await runner.untilHoplab(deploy, point);
    await sleep(POINTS.indexOf(point) < 2 ? 3000 : 0);
    said += (await run.kill('SIGKILL')).output;
    if (!state) continue;
    expect(await runner.run(deploy)).toMatchObject({
      status: 1,
      output: expect.stringContaining(`npx hoplab state unlock ${lab}`),
    });
    succeeds(await runner.run(['state', 'unlock', lab]));
  }
  succeeds(await runner.run(deploy));
  expect(said).toMatch(/Not recorded +remove[^]* instance i-/);
  succeeds(await runner.run(['verify', lab]));
  expect(succeeds(await runner.run(['deploy', lab])).stdout).toContain('is up to date');
  expect(JSON.parse(succeeds(await runner.run(['sweep', lab, '--json'])).stdout).things).toEqual([]);
  expect(records().octopus.filter(({ name }) => name.includes(`.${lab}.`))).toHaveLength(1);

  await (await runner.untilHoplab(['destroy', lab, '--yes'], /hosts: started/)).kill('SIGKILL');
  if (state) succeeds(await runner.run(['state', 'unlock', lab]));
  succeeds(await runner.run(['destroy', lab, '--yes']));
  expect(tracesOf(runner, lab)).toEqual([]);
});

test("200 hosts are deployed and destroyed under Route 53's throttle", async () => {
  const runner = unbootedRunner(['many'], { tenants: 9, nodes: 21 }, { settings: { mirror: {} } });
  const account = (...flags) =>
    succeeds(runner.exec(['node', `${ROOT}/scripts/hoplab.js`, 'sandbox', 'account', ...flags]));
  account('--throttle');
  const deployed = succeeds(await runner.run(['deploy', 'many', '--yes'])).stdout;
  expect(deployed).toContain('Add 200 hosts');
  account('--no-throttle');
  const [{ HostedZones }] = runner.aws(['route53', 'listHostedZones']);
  // With the zone's own two.
  expect(HostedZones).toMatchObject([{ ResourceRecordSetCount: 202 }]);
  account('--throttle');
  const destroyed = succeeds(await runner.run(['destroy', 'many', '--yes'])).stdout;
  account('--no-throttle');
  expect(tracesOf(runner, 'many')).toEqual([]);
  console.log((deployed + destroyed).match(/^Lab many was .*/gm).join('\n'));
});

test.concurrent.each(['terraform', 'tofu'])(
  '%s destroys a lab of release 0.1.0 that was never upgraded',
  async (program) => {
    const release = await releaseFolder();
    const runner = unbootedRunner(
      [program],
      { tenants: 1, nodes: 1 },
      { env: { TERRAFORM_BINARY_NAME: program } },
    );
    const app = `node ${release}/scripts/start.js ${release}/main.ts`;
    succeeds(
      await runner.exec(['npx', 'cdktf', 'deploy', `${program}_*`, '--auto-approve', '--app', app], {
        later: true,
      }),
    );
    expect(succeeds(await runner.run(['destroy', program, '--yes'])).stdout).toContain('3 DNS records');
    expect(tracesOf(runner, program)).toEqual([]);
  },
);
