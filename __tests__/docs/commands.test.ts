import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { scratchFolder } from '../support/folders';
import { blocksOf, commandsIn, PAGES, read, ROOT, spansOf } from './pages';

const folder = scratchFolder();

/** Flags of cdktf, Ansible and the Tentacle, which the docs name without their program. */
const OTHERS_FLAGS = ['--migrate-state', '--ask-pass', '--force', '--noop'];

// scripts/cli.ts runs as it is loaded, so its list of modules is read as text.
const program = new Command('hoplab').version('', '--version');
for (const [, path] of read('scripts/cli.ts').matchAll(/import\('([^']+)'\)/g))
  jest.requireActual(join(ROOT, 'scripts', path)).addCommand(program);

const childOf = (command, name) => command.commands.find((child) => child.name() === name);
const flagsOf = ({ options }) => ['--help', ...options.flatMap(({ long, short }) => [long, short])];
const withDescendants = (command) => [command, ...command.commands.flatMap(withDescendants)];
const nameOf = (command) =>
  command.parent === program ? command.name() : `${nameOf(command.parent)} ${command.name()}`;
const isListed = (command) => command.parent.createHelp().visibleCommands(command.parent).includes(command);
const PUBLIC = withDescendants(program).filter(
  (command) => command.commands.length === 0 && isListed(command),
);

/** What the CLI lacks of a call, given as the words after `hoplab`. */
function unknownIn(call) {
  const [own] = call.split(/ \[?-- | [|>&;] |\)/);
  const words = own.split(/[\s[\]]+/).filter(Boolean);
  let command = program;
  while (command.commands.length > 0 && /^[a-z]/.test(words[0] ?? '')) {
    const name = words.shift();
    command = childOf(command, name);
    if (!command) return [name];
  }
  const flags = words.filter((word) => /^--?[a-z]/i.test(word)).map((word) => word.split('=')[0]);
  return flags.filter((flag) => !flagsOf(command).includes(flag));
}

const codeOf = (page) => [...spansOf(page), ...blocksOf(page, 'sh').flatMap(({ text }) => commandsIn(text))];

/** The calls on a page. Prose and tables leave out `hoplab`, and the sandbox's page `hoplab sandbox`. */
function callsOf(page) {
  const inFull = codeOf(page).flatMap((code) =>
    [...code.matchAll(/(?:^|[\s(])hoplab (?=(.+))/g)].map(([, call]) => call),
  );
  const within = (parent, prefix) =>
    spansOf(page)
      .filter((span) => childOf(parent, span.split(' ')[0]))
      // OpenSSH's own ssh.
      .filter((span) => !/^ssh (-[A-Z]|\.\.\.)/.test(span))
      .map((span) => prefix + span);
  const inSandbox = page.startsWith('docs/sandbox') ? within(childOf(program, 'sandbox'), 'sandbox ') : [];
  return [...inFull, ...within(program, ''), ...inSandbox];
}

test.each([
  ['verify dev --json --wait=5', []],
  ['ssh dev web1 -- ls --all', []],
  ['verfy dev', ['verfy']],
  ['state lock dev', ['lock']],
  ['sweep <env> [--junit <file>]', ['--junit']],
])('of `hoplab %s`, the CLI lacks %j', (call, unknown) => {
  expect(unknownIn(call)).toEqual(unknown);
});

describe.each(PAGES)('%s', (page) => {
  test('uses only commands and flags that the CLI has', () => {
    expect(callsOf(page).flatMap((call) => unknownIn(call).map((word) => `${word} in: ${call}`))).toEqual([]);
    const known = [...withDescendants(program).flatMap(flagsOf), ...OTHERS_FLAGS];
    const lone = spansOf(page).flatMap((span) => /^--[a-z][\w-]*/.exec(span) ?? []);
    expect(lone.filter((flag) => !known.includes(flag))).toEqual([]);
  });

  test('uses only scripts that package.json has', () => {
    const { scripts } = JSON.parse(read('package.json'));
    const used = codeOf(page).flatMap((code) =>
      [...code.matchAll(/npm run ([\w:-]+)/g)].map(([, name]) => name),
    );
    expect(used.filter((name) => !(name in scripts))).toEqual([]);
  });
});

test('docs/commands.md has a row for every command of the CLI, and for no other', () => {
  const [table] = /^\| Command \(`npx hoplab.*\n((?:\|.*\n)+)/m.exec(read('docs/commands.md')).slice(1);
  const firstCells = table.match(/^\|[^|]*/gm).join('');
  const listed = [...firstCells.matchAll(/`([a-z][a-z-]*(?: [a-z][a-z-]*)?)[^`]*`/g)].map(([, name]) => name);
  expect(listed.sort()).toEqual(PUBLIC.map(nameOf).sort());
});

test('Node takes no flag of the CLI for its own', () => {
  // Node looks for a few of its options even behind the script's name.
  const script = join(folder, 'arguments.js');
  writeFileSync(script, 'console.log(JSON.stringify([process.execArgv, process.argv.slice(2)]))');
  const flags = [...new Set(withDescendants(program).flatMap(flagsOf))].filter(Boolean);
  const words = flags.flatMap((flag) => [flag, 'absent']);
  const { stdout, stderr } = spawnSync('node', [script, ...words], { encoding: 'utf8' });
  expect([stderr, stdout.trim()]).toEqual(['', JSON.stringify([[], words])]);
  // Later versions of Node do the same with these.
  expect(flags.filter((flag) => /^--(env-file|experimental-)/.test(flag))).toEqual([]);
});

test('every flag of the CLI is on some page', () => {
  const words = new Set(PAGES.flatMap(codeOf).flatMap((code) => code.split(/[\s[\]]+/)));
  const missing = PUBLIC.flatMap((command) =>
    command.options
      .filter(({ long, short, hidden }) => !hidden && !words.has(long) && !words.has(short))
      .map(({ flags }) => `${nameOf(command)} ${flags}`),
  );
  expect(missing).toEqual([]);
});
