import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';

const ROOT = join(__dirname, '../..');
const EXPORTED_TYPE = /^export (?:abstract )?(?:class|interface|type) (\w+)/gm;

test('no two files export a class or a type of one name', () => {
  const files = globSync(['*.ts', '{lib,constructs,stacks}/**/*.ts'], { cwd: ROOT });
  const homes = new Map();
  for (const file of files)
    for (const [, name] of readFileSync(join(ROOT, file), 'utf8').matchAll(EXPORTED_TYPE))
      homes.set(name, [...(homes.get(name) ?? []), file]);
  expect(homes.get('Plan')).toEqual(['lib/model/plan/types.ts']);
  expect([...homes].filter(([, places]) => places.length > 1)).toEqual([]);
});
