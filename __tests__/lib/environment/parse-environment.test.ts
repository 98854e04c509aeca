import fc from 'fast-check';
import { parseEnvironment } from '../../../lib/environment';
import { expectOneProblem, labWith, MINIMAL, problemsIn } from './helpers';

test('an error gives the place, the path, the value and the mend', () => {
  expect(() => labWith('cidr: 10.0.1.0/16')).toThrow(
    'lab.yaml:3:7: cidr = 10.0.1.0/16: The address has bits set beyond the prefix.\n  Write 10.0.0.0/16 for the range.',
  );
});

test('reports faults of shape, conflicts and limits together, in line order', () => {
  const problems = problemsIn(`${MINIMAL}cidr: 10.0.0.0/20
tenants:
  a:
    slot: 1
    jumphosts: 16
  b:
    slot: 1
    usr: root
    internalPorts: [http, 22]`);
  expect(problems.map(({ line, column, path }) => `${line}:${column} ${path}`)).toEqual([
    '7:16 tenants.a.jumphosts',
    '9:11 tenants.b.slot',
    '10:5 tenants.b.usr',
    '10:10 tenants.b.usr',
    '11:21 tenants.b.internalPorts[0]',
    '11:27 tenants.b.internalPorts[1]',
  ]);
});

test('a misspelt required key is one fault, not two', () => {
  expectOneProblem(MINIMAL.replace('region', 'regoin'), 'regoin', 'Did you mean "region"?');
  expectOneProblem(MINIMAL.replace('allowFrom', 'allow_from'), 'allow_from', 'Did you mean "allowFrom"?');
  expectOneProblem(`${MINIMAL}tenants: { a: { solt: 1 } }`, 'tenants.a.solt', 'Did you mean "slot"?');
});

test('an unknown key gets the list of keys, and its value is not shown', () => {
  const [problem] = problemsIn(`${MINIMAL}proxy: { password: hunter2 }`);
  expect(problem.mend).toContain('allow, presets, auth, connectPorts');
  expect(problem.value).toBeUndefined();
});

test('a tenant without a slot is offered the lowest free one', () => {
  expectOneProblem(`${MINIMAL}tenants: { a: , b: { slot: 1 } }`, 'tenants.a.slot', '"slot: 2"');
});

test('an empty file is asked for the required keys', () => {
  expect(problemsIn('').map(({ path }) => path)).toEqual(['region', 'allowFrom']);
});

test('refuses a list at the top', () => {
  expectOneProblem('- region: us-east-1', '', 'a mapping');
});

test("refuses a file's name that cannot name a lab", () => {
  expect(() => parseEnvironment('My_Lab', MINIMAL)).toThrow('"my-lab"');
});

test('any tree of our keys gives a lab or problems with a place and a mend', () => {
  const keys =
    'region allowFrom zones tenants slot solt nodes jumphosts image owner name tags proxy constructor a';
  const { tree } = fc.letrec((tie) => ({
    tree: fc.dictionary(fc.constantFrom(...keys.split(' ')), tie('value'), { maxKeys: 5 }),
    value: fc.oneof(
      { maxDepth: 5 },
      fc.constantFrom(null, 1, 99, '', 'us-east-1', '192.0.2.1'),
      tie('tree'),
      fc.array(tie('value'), { maxLength: 3 }),
    ),
  }));
  const file = fc.oneof(
    tree,
    tree.map((tenants) => ({ tenants })),
  );
  fc.assert(
    fc.property(
      fc.oneof(
        file.map((data) => JSON.stringify(data)),
        fc.string(),
      ),
      (text) => {
        const unclear = problemsIn(text).filter(
          ({ line, mend }) => line < 1 || /Invalid|undefined|Too /.test(mend),
        );
        expect(unclear).toEqual([]);
      },
    ),
    { numRuns: 500, seed: 1 },
  );
});
