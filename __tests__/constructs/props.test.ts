import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import ts from 'typescript';

const files = globSync('{constructs,stacks}/*.ts', { cwd: join(__dirname, '../..'), absolute: true });

const props = files
  .flatMap((file) => ts.createSourceFile(file, readFileSync(file, 'utf8'), 'latest', true).statements)
  .filter((node) => ts.isInterfaceDeclaration(node) && /Props$|^With[A-Z]/.test(node.name.text))
  .flatMap(({ name, members }) =>
    members.map((member) => ({
      name: `${name.text}.${member.name.getText()}`,
      comment: member.jsDoc?.[0].getText() ?? '',
      isOptional: member.questionToken !== undefined,
    })),
  );

const namesWhere = (test) => props.filter(test).map(({ name }) => name);

test('every prop says what it is', () => {
  expect(props.length).toBeGreaterThan(30);
  expect(namesWhere(({ comment }) => !/^[/*\s]+[^/*\s@]/.test(comment))).toEqual([]);
});

test('every optional prop gives its default', () => {
  expect(namesWhere(({ isOptional }) => isOptional)).toContain('LabProps.clusterStack');
  expect(namesWhere(({ comment, isOptional }) => isOptional && !comment.includes('@default'))).toEqual([]);
});
