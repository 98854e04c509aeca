import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { Command } from 'commander';
import { version } from '../../package.json';
import { ROOT } from '../support/project';

/** The entries under a heading, as `[term, description]`. Wrapped lines are indented further. */
function entries(help, heading) {
  const [, block = ''] = new RegExp(`^${heading}:\\n((?:  .*\\n)+)`, 'm').exec(help) ?? [];
  return block
    .split('\n')
    .filter((line) => /^ {2}\S/.test(line))
    .map((line) => line.trim().split(/ {2,}/));
}

/** What a help text leaves unexplained. */
function gapsIn(help) {
  const [usage, description] = help.split('\n\n');
  const isDescribed = ([, text = '']) => text !== '' && !/^\((default|choices):/.test(text);
  const described = entries(help, 'Arguments')
    .filter(isDescribed)
    .map(([name]) => name);
  const hasCommands = entries(help, 'Commands').length > 0;
  // A usage written by hand, as alternatives, has other names than the arguments that it stands for.
  const isByHand = usage.includes(' | ') && described.length > 0;
  const named = isByHand
    ? entries(help, 'Arguments').map(([name]) => name)
    : [...usage.matchAll(/[<[]([\w-]+)(?:\.\.\.)?[>\]]/g)].map(([, name]) => name);
  return [
    ...(/^(Arguments|Options):/.test(description) ? ['its description'] : []),
    ...named.filter((name) => ![...described, 'options', hasCommands && 'command'].includes(name)),
    ...entries(help, 'Options')
      .filter((entry) => !isDescribed(entry))
      .map(([flags]) => flags),
  ];
}

/** The help of a command and of all below it, by their full names. */
function helpFrom(words) {
  const args = [join(ROOT, 'scripts', 'hoplab.js'), ...words, '--help'];
  const { status, stdout, stderr } = spawnSync('node', args, { encoding: 'utf8', timeout: 60_000 });
  const name = ['hoplab', ...words].join(' ');
  expect({ status, stderr, stdout }).toEqual({
    status: 0,
    stderr: '',
    stdout: expect.stringContaining(`Usage: ${name}`),
  });
  const below = [...stdout.matchAll(/^(?!Options|Arguments|Examples?)(\w[\w ]*):$/gm)]
    .flatMap(([, heading]) => entries(stdout, heading))
    .map(([term]) => term.split(/[ |]/)[0])
    .filter((word) => word !== 'help');
  return Object.assign({ [name]: stdout }, ...below.map((word) => helpFrom([...words, word])));
}

test('the help of every command describes it, and each of its arguments and options', () => {
  const helps = helpFrom([]);
  expect(Object.keys(helps)).toEqual(expect.arrayContaining(['hoplab init', 'hoplab sandbox up']));
  expect(
    Object.entries(helps).flatMap(([name, help]) => gapsIn(help).map((gap) => `${name}: ${gap}`)),
  ).toEqual([]);
}, 180_000);

test('what is not described is found', () => {
  const command = new Command('bare')
    .argument('<env>', 'the lab')
    .argument('[hosts...]')
    .option('--json')
    .option('--wait <s>', '', '5');
  expect(gapsIn(command.helpInformation())).toEqual(['its description', 'hosts', '--json', '--wait <s>']);
});

test("--version prints the package's version alone", () => {
  const { status, stdout } = spawnSync('node', [join(ROOT, 'scripts', 'hoplab.js'), '--version'], {
    encoding: 'utf8',
  });
  expect([status, stdout]).toEqual([0, `${version}\n`]);
});

test('a command after -- is the same command', () => {
  const { status, stderr } = spawnSync(
    'node',
    [join(ROOT, 'scripts', 'hoplab.js'), '--', 'check', 'absent'],
    { encoding: 'utf8' },
  );
  expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining('absent') });
});
