import { frameOf, mergedLines } from '../../../../lib/operations/deploy/display';
import { tasksOf } from '../../../../lib/operations/deploy/phases';
import { Progress } from '../../../../lib/operations/deploy/progress';
import { change, event, host } from './support';

const ENROL = 'terraform_data.enrol["a/web"]';
const progressOf = (changes, tenants = ['a', 'b']) => new Progress(tasksOf(changes, tenants), 'deploy');
const [start, end] = ['apply_start', 'apply_complete'].map(
  (type) =>
    (addr, action = 'create') =>
      event(type, addr, { action }),
);
const prints = (addr, output) => event('provision_progress', addr, { output });
const linesOf = (progress, events) =>
  mergedLines(events.flatMap((each, second) => progress.take(each, second * 1000)));

test('each phase and each host has a line, and hosts that end together share one', () => {
  const hosts = ['a/n2', 'a/n1', 'a/n3', 'proxy'].map(host);
  const progress = progressOf(
    [...hosts, 'aws_vpc.lab', 'tls_private_key.keys["operator"]'].map((addr) => change('create', addr)),
  );
  const events = [
    start('tls_private_key.keys["operator"]'),
    start('aws_vpc.lab'),
    end('aws_vpc.lab'),
    ...hosts.map((addr) => start(addr)),
    ...hosts.map((addr) => end(addr)),
  ];
  expect(linesOf(progress, events)).toEqual([
    'network: started',
    'network: done in 1 s',
    'hosts: started',
    'hosts: proxy, a/n1..n3: created',
    'hosts: done in 7 s',
  ]);
});

test('a step that runs again begins when it is created, and a replaced host ends twice', () => {
  const web = host('a/web');
  const progress = progressOf([change('replace', web), change('replace', ENROL)]);
  const events = [
    start(ENROL, 'delete'),
    end(ENROL, 'delete'),
    start(web, 'delete'),
    end(web, 'delete'),
    start(web),
    end(web),
    start(ENROL),
  ];
  expect(linesOf(progress, events)).toEqual([
    'hosts: started',
    'hosts: a/web: removed',
    'hosts: a/web: created',
    'hosts: done in 3 s',
    'enrolment: started',
  ]);
});

test("a step's own lines pass, but for routine ones and the failure that the end of the run tells", () => {
  const said = [
    'local-exec: Executing: Suppressed by quiet=true',
    'a/web: puppet: Info: Retrieving plugin',
    'a/web: puppet: Warning: old',
    'The step failed:',
    'a/web: it broke',
  ];
  const events = [
    start(ENROL),
    ...said.map((line) => prints(ENROL, line)),
    event('provision_errored', ENROL),
    event('apply_errored', ENROL, { action: 'create' }),
  ];
  expect(linesOf(progressOf([change('create', ENROL)]), events)).toEqual([
    'enrolment: started',
    'enrolment: a/web: puppet: Warning: old',
    'enrolment: a/web: FAILED',
  ]);
});

test("provisioning tells of each step, and leaves the step's own output to the table and the log", () => {
  const step = 'terraform_data.provision["a"]';
  const said = ['a: running site.yml on a/web', 'a | TASK [Install] ***', 'a/web | seeded'];
  const events = [start(step), ...said.map((line) => prints(step, line))];
  expect(linesOf(progressOf([change('create', step)]), events)).toEqual([
    'provisioning: started',
    'provisioning: a: running site.yml on a/web',
  ]);
});

test('what a destroy leaves behind is told, and stays on a terminal', () => {
  const hook = 'terraform_data.remove_from_awx["a"]';
  const progress = progressOf([change('delete', hook)]);
  progress.take(start(hook, 'delete'));
  expect(progress.take(prints(hook, 'LEFT BEHIND in AWX: all'))).toMatchObject([{ isLasting: true }]);
});

describe('the table', () => {
  test('has a row for each phase, and for each tenant of one that is under way', () => {
    const progress = progressOf(
      ['aws_vpc.lab', host('a/web'), host('b/db'), host('proxy'), ENROL].map((addr) =>
        change('create', addr),
      ),
    );
    linesOf(progress, [
      start('aws_vpc.lab'),
      end('aws_vpc.lab'),
      start(host('a/web')),
      start(host('b/db')),
      end(host('b/db')),
    ]);
    expect(frameOf(progress, { now: 10_000, columns: 80, rows: 24 })).toEqual([
      '✔ network                1/1  1 s',
      '⠋ hosts                  1/3  8 s',
      '    ⠋ a                  0/1',
      '    ✔ b                  1/1',
      '· enrolment              0/1',
    ]);
  });

  test('fits a small screen, shows the tenants at work first, and passes on no control character', () => {
    const tenants = Array.from({ length: 50 }, (_, n) => `t${n}`);
    const steps = tenants.map((name) => `terraform_data.configure_tenant["${name}"]`);
    const progress = progressOf(
      steps.map((addr) => change('create', addr)),
      tenants,
    );
    linesOf(progress, [start(steps[49]), prints(steps[49], `\u001b[2J${'界'.repeat(100)}`)]);
    const frame = frameOf(progress, { now: 0, columns: 50, rows: 6 });
    expect(frame).toHaveLength(5);
    expect(frame[1]).toMatch(/^ {4}⠋ t49 +0\/1 +\[2J\?+$/);
    expect(frame[1]).toHaveLength(49);
  });
});
