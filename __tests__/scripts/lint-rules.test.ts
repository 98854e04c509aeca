import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

const OS = 'Ask factsOf(host) or systemOf(host) what the operating system means.';
const LAYOUT = 'Ask layoutOf(plan) what the layout means.';

const CASES = [
  ['lib/operations/a.ts', "host.os === 'windows'", [OS]],
  ['lib/model/plan/a.ts', "'linux' !== os", [OS]],
  ['lib/environment/a.ts', 'switch (node.os) {}', [OS]],
  ['lib/hosts/systems/linux/a.ts', 'PORTS[host.os]', [OS]],
  ['constructs/a.ts', 'if (host.coreOs) run()', [OS]],
  ['lib/lab/a.ts', 'hosts.filter(({ coreOs }) => coreOs)', [OS]],
  ['lib/hosts/systems/index.ts', "SYSTEMS[host.coreOs ? 'coreos' : host.os]", []],
  ['lib/model/settings/systems.ts', 'FACTS[os]', []],
  ['lib/operations/a.ts', "plan.egress === 'ipv6'", [LAYOUT]],
  ['lib/hosts/systems/index.ts', "plan.entry === 'ssm'", [LAYOUT]],
  ['lib/model/plan/a.ts', "plan.egress === 'ipv6'", []],
];

// In a process of its own, since ESLint imports its configuration as an ES module.
const LINT = `
const eslint = new (require('eslint').ESLint)({
  overrideConfig: require('typescript-eslint').configs.disableTypeChecked,
  ruleFilter: ({ ruleId }) => ruleId === 'no-restricted-syntax',
});
const lint = async ([filePath, code]) => (await eslint.lintText(code, { filePath }))[0].messages;
Promise.all(JSON.parse(process.argv[1]).map(lint)).then((found) => console.log(JSON.stringify(found)));`;

test('ESLint refuses a test of os or of the layout, except where their meaning is kept', () => {
  const options = { cwd: join(__dirname, '../..'), encoding: 'utf8' };
  const found = JSON.parse(execFileSync(process.execPath, ['-e', LINT, JSON.stringify(CASES)], options));
  expect(
    CASES.map(([file, code], index) => [file, code, found[index].map(({ message }) => message)]),
  ).toEqual(CASES);
});
