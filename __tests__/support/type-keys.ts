import ts from 'typescript';
import { compile } from './compiler';

/** Each key at any depth of a type, such as `hosts.*.puppet?.role?`. A `?` marks one that may be absent. */
export function keysOfType(name, module) {
  const { program, file } = compile(
    `import type { ${name} } from '${module}'; declare const value: ${name};`,
  );
  const checker = program.getTypeChecker();
  const [value] = file.statements[1].declarationList.declarations;

  function keysOf(type, path) {
    if (type.isUnion()) return type.types.flatMap((form) => keysOf(form, path));
    if (!(type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection))) return [];
    const item = type.getNumberIndexType() ?? type.getStringIndexType();
    if (item) return keysOf(item, `${path}*.`);
    return type.getProperties().flatMap((property) => {
      const key = `${path}${property.name}${property.flags & ts.SymbolFlags.Optional ? '?' : ''}`;
      return [key, ...keysOf(checker.getTypeOfSymbol(property), `${key}.`)];
    });
  }
  return [...new Set(keysOf(checker.getTypeAtLocation(value), ''))].sort();
}
