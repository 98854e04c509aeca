import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { CI_VARIABLES } from '../../../lib/lab/state/warnings';
import { blocksOf, commandsIn } from '../../docs/pages';
import { scratchFolder } from '../../support/folders';
import { newRunner, tracesOf } from '../../support/pipeline';
import { MINUTES, succeeds } from '../../support/project';

const NOT_RUN = {
  'npm ci': 'the sandbox has no route to a registry, so the copy links to the packages of this checkout',
  'npm test': 'it runs this test',
  'npm run demo': 'it starts and ends a sandbox of its own',
};

const commands = blocksOf('README.md', 'sh').flatMap(({ text }) => commandsIn(text));
const [{ text: file }] = blocksOf('README.md', 'yaml');
const hostCount = Object.values(parse(file).tenants).reduce(
  (sum, { jumphosts, nodes }) => sum + jumphosts + Object.keys(nodes).length,
  1,
);

const env = {
  // The README's reader is at a workstation, wherever this test runs.
  ...Object.fromEntries(CI_VARIABLES.map((variable) => [variable, ''])),
  // npx would leave a link to each copy in the user's cache.
  npm_config_cache: scratchFolder(),
};
const user = newRunner('dev', file, { clone: true, confined: true, env });
const asks = (command) => /hoplab (deploy|destroy)/.test(command);
/** The terminal keeps the answer until the command reads it. */
const onTerminal = (command) => [
  'sh',
  '-c',
  'echo yes | TERM=xterm script -qec "stty cols 100 rows 30; $0" /dev/null',
  command,
];
// The reader has the policy that the README says to print, and no other.
const run = (command) =>
  user.exec(asks(command) ? onTerminal(command) : ['sh', '-c', command], { later: true, asDeployer: true });
const instances = () => tracesOf(user, 'dev').filter((id) => id.startsWith('i-'));
let mayBeDeployed = false;

/** What a command must bring about besides exit 0, by how it starts. */
const RESULTS = {
  'npx hoplab check': ({ output }) => {
    expect(output).toMatch(/web1[\s\S]*\$\d+/);
    expect(output).not.toContain('Warning');
  },
  'npx hoplab doctor dev --policy': () =>
    expect(JSON.parse(readFileSync(join(user.cwd, 'policy.json'), 'utf8')).Statement).toContainEqual(
      expect.objectContaining({ Action: expect.arrayContaining(['ec2:RunInstances']) }),
    ),
  'npx hoplab doctor': ({ stdout }, command) =>
    command.includes('--policy') || expect(stdout).toMatch(/ok +dev: permissions[\s\S]*0 failed, 0 not made/),
  'npx hoplab deploy': ({ output }) => {
    expect(output).toMatch(/Deploy dev\? Type yes[^]*✔ hosts[^]*Lab dev is verified[^]*Lab dev was deployed/);
    expect(instances()).toHaveLength(hostCount);
  },
  'npx hoplab verify': ({ stdout }) => expect(stdout).toMatch(/Lab dev is verified: [1-9]\d+ checks passed/),
  'npx hoplab ssh': ({ stdout }) => expect(stdout).toMatch(/^web1\b/),
  'npx hoplab inventory': async () => {
    expect(readFileSync(join(user.cwd, 'hosts.yml'), 'utf8')).toContain('web1');
    const ansible = async (task) => succeeds(await run(`ansible -i hosts.yml org1 ${task}`)).stdout;
    expect(await ansible('-b -m get_url -a "url=https://example.com/ dest=/root/page"')).toMatch(
      /web1\S* \| CHANGED/,
    );
    expect(
      await ansible('-m synchronize -a "src=README.md dest=/tmp/ use_ssh_args=true verify_host=true"'),
    ).toMatch(/web1\S* \| CHANGED/);
  },
  'npx hoplab destroy': () => {
    expect(tracesOf(user, 'dev')).toEqual([]);
    mayBeDeployed = false;
  },
};

afterAll(async () => mayBeDeployed && succeeds(await user.destroy({ later: true })), 10 * MINUTES);

test('the README has each command that is excused or has a result, and ends with the destroy', () => {
  const isAbsent = (start) => !commands.some((command) => command.startsWith(start));
  expect(Object.keys({ ...NOT_RUN, ...RESULTS }).filter(isAbsent)).toEqual([]);
  expect(commands.at(-1)).toMatch(/^npx hoplab destroy /);
});

test.each(commands.filter((command) => !(command in NOT_RUN)))(
  '%s',
  async (command) => {
    mayBeDeployed ||= command.includes('deploy');
    const result = succeeds(await run(command));
    for (const [start, check] of Object.entries(RESULTS))
      if (command.startsWith(start)) await check(result, command);
  },
  10 * MINUTES,
);
