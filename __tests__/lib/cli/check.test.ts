import { Command } from 'commander';
import { reportError } from '../../../lib/base/errors';
import { addCommand } from '../../../lib/cli/check';
import { MINIMAL, tenant, useFolder } from '../environment/helpers';

const write = useFolder();

async function check(...args: string[]): Promise<{ code: number; stdout: string; stderr: string }> {
  const result = { code: 0, stdout: '', stderr: '' };
  jest.spyOn(console, 'log').mockImplementation((text) => (result.stdout += `${text}\n`));
  jest.spyOn(console, 'error').mockImplementation((text) => (result.stderr += `${text}\n`));
  const program = new Command().exitOverride();
  addCommand(program);
  await program
    .parseAsync(['check', ...args], { from: 'user' })
    .catch((error) => (result.code = reportError(error)));
  return result;
}

test('shows each lab with its chains and cost', async () => {
  write({ 'a.yaml': MINIMAL + tenant('jumphosts: 2, allow: [x.com], nodes: { n: }'), 'b.yaml': MINIMAL });
  const { code, stdout, stderr } = await check();
  expect([code, stderr]).toEqual([0, '']);
  expect(stdout).toMatch(
    /\[hop1 10\.0\.[\d.]+\]\n.*hop1 ─ssh 22─> \[hop2 10\.0\.[\d.]+\].*\n.*\[n\] t3\.micro, SSH 22\n.*\n.*x\.com/,
  );
  expect(stdout.split('\n').filter((line) => line.length > 100)).toEqual([]);
  expect(stdout).toMatch(/^b: 10\.0\.0\.0\/16 in us-east-1.*total +\$12\.39$/ms);
});

test('checks only the lab that is named, and exits 2 on a faulty one', async () => {
  write({ 'good.yaml': MINIMAL, 'bad.yaml': `${MINIMAL}zones: 9` });
  expect(await check('good')).toMatchObject({ code: 0 });
  expect(await check()).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining('bad.yaml:3:8') });
});

test('warns of a lab that is open to everyone', async () => {
  write({ 'a.yaml': 'region: us-east-1\nallowFrom: 0.0.0.0/0' });
  expect(await check()).toMatchObject({ code: 0, stderr: expect.stringContaining('whole internet') });
  expect(JSON.parse((await check('--json')).stdout).labs[0].warnings).toHaveLength(1);
});

test('names the settings that the picture does not show', async () => {
  write({ 'a.yaml': `${MINIMAL}admitRunner: true\ns3: { buckets: [unused] }` });
  expect((await check()).stdout).toMatch(
    /entry +SSH from [\d./]+, each run's own address\n +buckets +unused/,
  );
});

test('--mermaid prints the chart alone, and warnings on stderr', async () => {
  write({ 'a.yaml': 'region: us-east-1\nallowFrom: 0.0.0.0/0' });
  const { code, stdout, stderr } = await check('--mermaid');
  expect(code).toBe(0);
  expect(stdout).toMatch(/^flowchart LR\n( {2}.*\n)+$/);
  expect(stderr).toContain('whole internet');
});

test('--mermaid asks which of several labs', async () => {
  write({ 'a.yaml': MINIMAL, 'b.yaml': MINIMAL });
  expect(await check('--mermaid')).toEqual({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining('hoplab check a --mermaid'),
  });
  expect((await check('b', '--mermaid')).stdout).toContain('"b: 10.0.0.0/16');
});

test('--json prints labs', async () => {
  write({ 'a.yaml': MINIMAL });
  expect(JSON.parse((await check('--json')).stdout)).toMatchObject({
    ok: true,
    labs: [{ environment: { name: 'a' }, cost: { monthly: 12.39 } }],
  });
});

test.each([
  ['a', { line: 3, column: 8, path: 'zones', value: '9' }],
  ['nowhere', { message: expect.stringContaining('no environment "nowhere"') }],
])('--json prints the problems of %s', async (name, problem) => {
  write({ 'a.yaml': `${MINIMAL}zones: 9` });
  const { code, stdout } = await check(name, '--json');
  expect(code).toBe(2);
  expect(JSON.parse(stdout)).toMatchObject({ ok: false, problems: [problem] });
});
