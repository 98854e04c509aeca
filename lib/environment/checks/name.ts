/** Finds tenants and nodes whose names other YAML tools would not read as text. */
import { locate, type LocatedProblem } from '../problems';
import { entriesOf, type SourceNode } from '../source-tree';

/** What YAML 1.1 or 1.2 makes of a name with no quotes. A plain `42` is left out: it prints as it was typed. */
const OTHER_MEANINGS: readonly (readonly [RegExp, string])[] = [
  [/^(yes|on|true)$/, 'the boolean true'],
  [/^(no|off|false)$/, 'the boolean false'],
  [/^null$/, 'no value'],
  [/^(0\d+|0b[01]+|0o[0-7]+|0x[\da-f]+|\d+e-?\d+)$/, 'a number'],
  [/^\d{4}-\d\d-\d\d$/, 'a date'],
];

export function checkUnquotedNames(root: SourceNode, file: string): LocatedProblem[] {
  return entriesOf(root, 'tenants').flatMap(([tenantName, tenant]) => {
    const check = (name: string, { hasBareKey }: SourceNode, ...below: string[]): LocatedProblem[] => {
      const meaning = hasBareKey && OTHER_MEANINGS.find(([pattern]) => pattern.test(name))?.[1];
      if (!meaning) return [];
      const fault = {
        message: `Without quotes, other YAML tools read the name ${name} as ${meaning}.`,
        mend: `Put it in quotes: "${name}".`,
        inKey: true,
      };
      return [locate({ path: ['tenants', tenantName, ...below], ...fault }, root, file)];
    };
    return [
      ...check(tenantName, tenant),
      ...entriesOf(tenant, 'nodes').flatMap(([name, node]) => check(name, node, 'nodes', name)),
    ];
  });
}
