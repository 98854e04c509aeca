import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { mapValues } from 'es-toolkit';
import { toolchainEnv, toolPath } from '../../../sandbox/toolchain';
import { stringsIn } from './fields';
import { MARKER } from './filled-labs';

const BLOCK = /\b(aws_\w+|tls_\w+|random_\w+|kubernetes_\w+|terraform_data|data)\.\w/;

const isMarked = (text) => text.search(MARKER) >= 0;

/** A module that needs no provider. Users' texts stay as they were synthesized. */
function withoutProviders({ locals, provider, ...blocks }, known) {
  delete blocks['//'];
  const unknown = Object.keys(locals).filter(
    (name) => !(name in known) && typeof locals[name] === 'string' && BLOCK.test(locals[name]),
  );
  const isUnknown = (text) =>
    BLOCK.test(text) || [...text.matchAll(/\blocal\.(\w+)/g)].some(([, name]) => unknown.includes(name));
  const blank = (value) => {
    if (typeof value === 'string') return isUnknown(value) && !isMarked(value) ? 'computed' : value;
    if (Array.isArray(value)) return value.map(blank);
    return typeof value === 'object' && value !== null ? mapValues(value, blank) : value;
  };
  const value = {
    locals: mapValues(locals, (_, name) => `\${local.${name}}`),
    // As the Manifest, the hooks' inputs and the programs' queries travel.
    encoded: mapValues(locals, (_, name) => `\${jsonencode(local.${name})}`),
    provider: blank(provider),
    elsewhere: stringsIn(blocks).filter(isMarked),
  };
  return { locals: { ...blank(locals), ...known }, output: { all: { value, sensitive: true } } };
}

/** What Terraform makes of each stack, in one run. `known` stands in for locals that only a deploy can fill. */
export function evaluate(folder, stacks) {
  const write = (path, content) => {
    mkdirSync(join(folder, path), { recursive: true });
    writeFileSync(join(folder, path, 'main.tf.json'), JSON.stringify(content, null, 1));
  };
  const names = stacks.map((_, index) => `stack${index}`);
  stacks.forEach(({ stack, known }, index) => write(names[index], withoutProviders(stack, known)));
  write('.', {
    module: Object.fromEntries(names.map((name) => [name, { source: `./${name}` }])),
    output: { all: { value: names.map((name) => `\${module.${name}.all}`), sensitive: true } },
  });

  const env = { ...process.env, ...toolchainEnv(), TF_CLI_ARGS: '-no-color' };
  const terraform = (...args) =>
    execFileSync(toolPath('terraform'), args, { cwd: folder, env, stdio: 'pipe', maxBuffer: 2 ** 28 });
  terraform('get');
  terraform('apply', '-auto-approve');
  return JSON.parse(terraform('output', '-json', 'all'));
}
