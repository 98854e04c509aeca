// Checks the imports of the checkout in the current folder against the layers of docs/architecture.md.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path/posix';
import { globSync } from 'tinyglobby';
import ts from 'typescript';

/** From the lowest. */
const LAYERS = ['base', 'model', 'clients', 'hosts', 'environment', 'lab', 'operations', 'cli'];
const FOR_CONSTRUCTS = ['base', 'model', 'hosts'];

type Import = readonly [from: string, to: string];

const files = globSync(['lib/**/*.ts', 'constructs/**/*.ts']).sort();
const layerOf = (file: string): string => /^lib\/([^/]+)\//.exec(file)?.[1] ?? '';

/** Imports of types, `import()` and `require()` count too. */
function importsOf(file: string): Import[] {
  return ts
    .preProcessFile(readFileSync(file, 'utf8'), true, true)
    .importedFiles.filter(({ fileName }) => fileName.startsWith('.'))
    .map(({ fileName }) => join(dirname(file), fileName))
    .map((path) => [file, files.includes(`${path}/index.ts`) ? `${path}/index.ts` : `${path}.ts`]);
}

function isPermitted([from, to]: Import): boolean {
  if (from.startsWith('constructs/'))
    return to.startsWith('constructs/') || FOR_CONSTRUCTS.includes(layerOf(to));
  return LAYERS.slice(0, LAYERS.indexOf(layerOf(from)) + 1).includes(layerOf(to));
}

/** The two files or folders that hold an import's ends and lie side by side. */
function siblingsOf([from, to]: Import): Import {
  const [one, other] = [from.split('/'), to.split('/')];
  const depth = one.findIndex((part, index) => part !== other[index]) + 1;
  return [one.slice(0, depth).join('/'), other.slice(0, depth).join('/')];
}

function inCycles(imports: readonly Import[]): Import[] {
  const links = imports.map(siblingsOf);
  return imports.filter((each) => {
    const [from, to] = siblingsOf(each);
    const reached = new Set([to]);
    for (const place of reached) for (const [start, end] of links) if (start === place) reached.add(end);
    return reached.has(from);
  });
}

const imports = files.flatMap(importsOf);
const faults = [
  ...files
    .filter((file) => file.startsWith('lib/') && !LAYERS.includes(layerOf(file)))
    .map((file) => `${file} is in no layer. Move it into one of: ${LAYERS.join(', ')}.`),
  ...imports
    .filter((each) => !isPermitted(each))
    .map(([from, to]) => `${from} may not import ${to}. Move what it needs to a lower layer.`),
  ...inCycles(imports.filter(isPermitted)).map(
    (each) => `${each.join(' imports ')}, which closes a cycle through ${siblingsOf(each).join(' and ')}.`,
  ),
];
for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
