/** OPENSHIFT_SCHEMAS is a folder of the installer's install.openshift.io_installconfigs.yaml, named like 4.19.yaml. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { mapValues } from 'es-toolkit';
import { parse } from 'yaml';
import { configOf, everyConfig } from './support';

const folder = process.env.OPENSHIFT_SCHEMAS;
const versions = folder
  ? readdirSync(folder).flatMap((name) => /^(4\.\d+)\.yaml$/.exec(name)?.[1] ?? [])
  : [];
const hasVpc = (version) => Number(version.split('.')[1]) >= 19;

/** A CRD takes unknown keys, and gives ranges a type that JSON Schema lacks. */
function strict({ properties, items, type, ...rest }) {
  return {
    ...rest,
    type: type === 'Any' ? 'string' : type,
    ...(items && { items: strict(items) }),
    ...(properties && { properties: mapValues(properties, strict), additionalProperties: false }),
  };
}

function validator(version) {
  const crd = parse(readFileSync(join(folder, `${version}.yaml`), 'utf8'));
  const validate = new Ajv({ allErrors: true, format: false }).compile(
    strict(crd.spec.versions[0].schema.openAPIV3Schema),
  );
  return (config) =>
    validate(config)
      ? []
      : validate.errors.map((error) => `${error.dataPath} ${JSON.stringify(error.params)}`);
}

(folder ? describe : describe.skip)("against the installer's published schema", () => {
  test('there is one for each subnet form', () => {
    expect(new Set(versions.map(hasVpc))).toEqual(new Set([true, false]));
  });

  for (const version of versions) {
    test(`${version} takes every config, and notices an invented key or value`, () => {
      const faults = validator(version);
      expect(everyConfig(version).flatMap(faults)).toEqual([]);
      const config = configOf({ version });
      config.platform.aws.subnet = [];
      expect(faults({ ...config, publish: 'Private' })).toEqual([
        '.platform.aws {"additionalProperty":"subnet"}',
        expect.stringMatching(/^\.publish/),
      ]);
      expect(faults(configOf({ version: '4.19' }))).toHaveLength(hasVpc(version) ? 0 : 1);
    });
  }
});
