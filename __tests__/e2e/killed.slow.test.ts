import { waitFor } from '../../sandbox/run';
import { newRunner, pipelineLab, prepareBucket, stateText, tracesOf } from '../support/pipeline';
import { MINUTES, succeeds, useSandbox } from '../support/project';

jest.setTimeout(45 * MINUTES);
useSandbox('--no-pods');

const POINTS = {
  deploy: [
    /aws_vpc\.lab.*: Creation complete/,
    /aws_instance\.hosts.*: Still creating/,
    /configure_tenant.*: Provisioning/,
    /enrolled in Puppet/,
    /kubernetes_namespace_v1.*: Creation complete/,
  ],
  destroy: [
    /remove_from_awx.*: Provisioning/,
    /kubernetes_namespace_v1.*: Destroying/,
    /deregister.*: Provisioning/,
    /aws_instance\.hosts.*: Destroying/,
    /aws_subnet\.subnets.*: Destroying/,
  ],
};

beforeAll(() => prepareBucket(newRunner('any', pipelineLab()), 'any'));

// Each run goes on from where the last was killed, and on a runner with an empty disk.
// Not concurrent: one test's blocking calls would hold up the other's signal until its point is past.
test.each(['SIGINT', 'SIGKILL'])('a deploy and a destroy each survive %s at five points', async (signal) => {
  const lab = signal.toLowerCase();
  const fresh = () => newRunner(lab, pipelineLab());
  let strays = 0;

  async function recover(action) {
    const runner = fresh();
    const [{ Contents = [] }] = runner.aws([
      's3',
      'listObjectsV2',
      { Bucket: 'lab-state', Prefix: `hoplab/${lab}_` },
    ]);
    if (Contents.some(({ Key }) => Key.endsWith('.tflock'))) {
      const { status, output } = await runner[action]({ later: true });
      expect([status, output]).toEqual([
        1,
        expect.stringMatching(new RegExp(`npx hoplab state unlock ${lab}[^]*state lock`)),
      ]);
      expect(succeeds(await runner.run(['state', 'unlock', lab])).stdout).toContain('Released');
    }
    const state = stateText(runner, lab);
    const unrecorded = tracesOf(runner, lab).filter(
      (id) => /^(vpc|subnet|rtb|igw|sg|vpce|i)-/.test(id) && !state.includes(id),
    );
    const { stdout } = succeeds(await runner.run(['sweep', lab, '--remove']));
    // A VPC's default group goes with it.
    expect(unrecorded.filter((id) => !stdout.includes(id) && tracesOf(runner, lab).includes(id))).toEqual([]);
    strays += unrecorded.length;
  }

  for (const action of ['deploy', 'destroy']) {
    for (const point of POINTS[action]) {
      await (await fresh().until(action, point)).kill(signal);
      await recover(action);
    }
    const runner = fresh();
    succeeds(await runner[action]({ later: true }));
    if (action === 'deploy') succeeds(await runner.run(['verify', lab]));
  }
  expect(tracesOf(fresh(), lab)).toEqual([]);
  if (signal === 'SIGKILL') expect(strays).toBeGreaterThan(0);
});

test('a step that Terraform had recorded, but was killed in, runs again', async () => {
  // The end of one node's enrolment has Terraform write its state, with the other node's step in it.
  const nodes = { quick: { puppet: false }, slow: {} };
  const runner = newRunner('cut', pipelineLab({ state: undefined, tenants: { org1: { slot: 1, nodes } } }));
  const enrolments = () =>
    JSON.parse(runner.state()).resources.find(({ name }) => name === 'enrol').instances;
  const run = await runner.until('deploy', /enrol\S*org1\/quick.*: Creation complete/);
  await waitFor('the state', MINUTES, () => /"name": ?"enrol"/.test(runner.state()));
  await run.kill('SIGKILL');
  expect(enrolments().map(({ index_key, status }) => [index_key, status])).toEqual([
    ['org1/quick', undefined],
    ['org1/slow', undefined],
  ]);
  expect(runner.verify().failures).toContain(
    'org1/slow: enrolment: the last deploy did not finish enrolling it',
  );

  expect(succeeds(await runner.deploy({ later: true })).output).toContain('org1/slow: registered in Octopus');
  const finished = enrolments();
  succeeds(await runner.deploy({ later: true }));
  expect(enrolments()).toEqual(finished);
  succeeds(await runner.destroy({ later: true }));
});
