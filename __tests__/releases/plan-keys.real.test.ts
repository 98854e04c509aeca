import { keysOfType } from '../support/type-keys';
import released from './0.1.0/plan-keys.json';

// The Plan's type follows the schema, so a renamed setting compiles, and would then read nothing from a stored manifest.
const today = keysOfType('Plan', './lib/model/plan/types');
const plain = (key) => key.replaceAll('?', '');

test("the Plan still has every key of 0.1.0's, under the same name", () => {
  expect(today.map(plain)).toEqual(expect.arrayContaining(released.map(plain)));
});

test("each key that 0.1.0's manifests may lack is optional", () => {
  const isInReleasedObject = (key) => {
    const parent = plain(key).replace(/[^.]+$/, '');
    return released.some((old) => plain(old).startsWith(parent));
  };
  const stored = new Set(released.filter((key) => !key.endsWith('?')).map(plain));
  const required = today.filter((key) => !key.endsWith('?') && isInReleasedObject(key));
  expect(required.filter((key) => !stored.has(plain(key)))).toEqual([]);
});
