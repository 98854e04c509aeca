import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { toolPath } from '../../sandbox/toolchain';
import { ROOT } from '../support/project';

const example = (name) => readFileSync(join(ROOT, 'examples', name), 'utf8');
const [github, gitlab] = [example('github-actions.yml'), example('gitlab-ci.yml')];
const githubScripts = parse(github).jobs.lab.steps.flatMap((step) => step.run ?? []);
const gitlabScripts = Object.values(parse(gitlab)).flatMap((job) => [
  ...(job.before_script ?? []),
  ...(job.script ?? []),
]);

function actionlint(input) {
  const { status, stdout, stderr } = spawnSync(toolPath('actionlint'), ['-no-color', '-'], {
    input,
    encoding: 'utf8',
  });
  return { status, output: stdout + stderr };
}

test('actionlint passes the GitHub workflow', () => {
  expect(actionlint(github)).toEqual({ status: 0, output: '' });
});

test.each([
  ['run: npm ci', 'run: echo ${{ github.head_ref }}', /potentially untrusted/],
  ['id-token: write', 'id-tokens: write', /unknown permission scope/],
  ['role-to-assume:', 'role:', /input "role" is not defined/],
])('actionlint catches a fault in place of "%s"', (good, bad, complaint) => {
  expect(actionlint(github.replace(good, bad))).toEqual({
    status: 1,
    output: expect.stringMatching(complaint),
  });
});

test('no expression is pasted into a script, and the job can only read the code and sign in', () => {
  expect(githubScripts.join('\n')).not.toContain('${{');
  expect(parse(github).permissions).toEqual({});
  expect(parse(github).jobs.lab.permissions).toEqual({ contents: 'read', 'id-token': 'write' });
});

test("each GitLab job signs in and waits for its branch's lab", () => {
  const { '.lab': base, ...rest } = parse(gitlab);
  const jobs = Object.values(rest).filter((job) => job.script);
  expect(jobs.map((job) => job.extends)).toEqual(Array(5).fill('.lab'));
  expect(base).toMatchObject({
    resource_group: expect.stringContaining('$CI_COMMIT_REF_SLUG'),
    id_tokens: { AWS_ID_TOKEN: {} },
  });
});

describe.each([
  ['GitHub', githubScripts],
  ['GitLab', gitlabScripts],
])('the scripts for %s', (_, scripts) => {
  test('are valid shell', () => {
    expect(spawnSync('bash', ['-n'], { input: scripts.join('\n'), encoding: 'utf8' })).toMatchObject({
      status: 0,
      stderr: '',
    });
  });

  test('use only commands and options that hoplab has', () => {
    const calls = [...scripts.join('\n').matchAll(/npx hoplab (\S+) dev([^|>\n]*)/g)];
    expect(calls.map(([, command]) => command).sort()).toEqual([
      'check',
      'deploy',
      'destroy',
      'doctor',
      'recreate',
      'sweep',
    ]);
    for (const [, command, rest] of calls) {
      const help = spawnSync('node', [join(ROOT, 'scripts', 'hoplab.js'), command, '--help'], {
        encoding: 'utf8',
      }).stdout;
      for (const word of [`Usage: hoplab ${command} `, ...(rest.match(/--\S+/g) ?? [])])
        expect(help).toContain(word);
    }
  });
});
