import Ajv from 'ajv';
import { parse } from 'yaml';
import { parseEnvironment } from '../../lib/environment';
import { buildPlan } from '../../lib/model/plan';
import { blocksOf, PAGES, read } from './pages';
import { kindOf, SCHEMA, YAML_BLOCKS } from './yaml-blocks';

const validate = new Ajv().compile(SCHEMA);

/** A block that shows one section leaves out the keys that every file needs. */
const asFile = (text) =>
  /^(region|tenants):/m.test(text) ? text : `region: us-east-1\nallowFrom: 198.51.100.7\n${text}`;

test('each YAML block is an environment file, or is left to ansible.real.test.ts', () => {
  expect(YAML_BLOCKS.filter(({ kind }) => !kind).map(({ place }) => place)).toEqual([]);
  expect(kindOf('apiVersion: v1\nkind: Pod')).toBeUndefined();
});

test('each block names its language, so that no YAML goes unchecked', () => {
  const unnamed = PAGES.flatMap((page) => blocksOf(page)).filter(({ language }) => !language);
  expect(unnamed.map(({ place }) => place)).toEqual([]);
});

test.each(YAML_BLOCKS.filter(({ kind }) => kind === 'environment').map(({ place, text }) => [place, text]))(
  "%s is accepted by the loader and by the editors' schema",
  (_, text) => {
    expect(buildPlan(parseEnvironment('dev', asFile(text), 'environments/dev.yaml')).lab).toBe('dev');
    validate(parse(asFile(text), { merge: true }));
    expect(validate.errors).toBeNull();
  },
);

test('the reference names every key', () => {
  const reference = read('docs/environment-file.md');
  const keys = [];
  JSON.stringify(SCHEMA, (key, value) => {
    if (key === 'properties') keys.push(...Object.keys(value));
    return value;
  });
  expect(keys).toContain('bootCommands');
  expect(keys.filter((key) => !new RegExp(`[\`.]${key}[\`.]`).test(reference))).toEqual([]);
});
