import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { PAGES, read, ROOT } from './pages';

/** The strings and names in a file. Comments are left out, since a program prints none. */
function textsIn(file, source) {
  if (/\.(py|sh)$/.test(file)) return source.split('\n').filter((line) => !/^\s*#/.test(line));
  const texts = [];
  const visit = (node) => {
    if (ts.isStringLiteral(node) || ts.isTemplateLiteralToken(node) || ts.isIdentifier(node))
      texts.push(node.text);
    ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile(file, source, ts.ScriptTarget.Latest));
  return texts;
}

const CODE = ['lib', 'constructs', 'stacks', 'sandbox', 'scripts']
  .flatMap((folder) => readdirSync(join(ROOT, folder), { recursive: true }).map((file) => join(folder, file)))
  .filter((file) => /\.(ts|js|py|sh)$/.test(file))
  .flatMap((file) => textsIn(file, read(file)))
  .join('\n');

const SECTIONS = read('docs/troubleshooting.md').split(/^## /m);
const isAboutSsh = (section) => section.startsWith('A host cannot be reached');

/** What the first cells of the tables quote. */
const quotedIn = (sections) =>
  [
    ...sections
      .join('')
      .match(/^\|[^|]*/gm)
      .join('\n')
      .matchAll(/`([^`]+)`/g),
  ].map(([, message]) => message);

test('a comment does not count as code', () => {
  expect(textsIn('a.ts', '// gone\nfail(`no ${host} here`); /* gone */')).toEqual([
    'fail',
    'no ',
    'host',
    ' here',
  ]);
  expect(textsIn('a.sh', '# gone\necho here')).toEqual(['echo here']);
});

test('each message that troubleshooting quotes is in a string of the code', () => {
  const messages = quotedIn(SECTIONS.filter((section) => !isAboutSsh(section)));
  expect(messages).toContain('cloud-init failed');
  // A single word would be found somewhere, whatever the code prints.
  expect(messages.filter((message) => !message.includes(' '))).toEqual([]);
  expect(
    messages.flatMap((message) => message.split(' … ')).filter((piece) => !CODE.includes(piece)),
  ).toEqual([]);
});

test('troubleshooting explains every cause of an SSH failure, and no other', () => {
  const [, union] = /type SshFailure =([^;]+);/.exec(read('lib/clients/ssh/errors.ts'));
  const causes = [...union.matchAll(/\| '([^']+)'/g)].map(([, cause]) => cause);
  expect(new Set(quotedIn(SECTIONS.filter(isAboutSsh)))).toEqual(new Set(causes));
});

test("each of hoplab's variables that a page names is in the code", () => {
  const variablesIn = (text) => new Set(text.match(/\bHOPLAB_[A-Z_]+/g));
  const known = variablesIn(CODE);
  const named = [...variablesIn(PAGES.map(read).join('\n'))];
  expect(named).toContain('HOPLAB_ENV');
  expect(named.filter((name) => !known.has(name))).toEqual([]);
});
