import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

const forbidImports = (group, message) => ({
  'no-restricted-imports': ['error', { patterns: [{ group, message }] }],
});

/** Refuses `==`, `switch` and table look-ups on variables and properties of these names. */
const forbidTests = (names, message) =>
  [
    'BinaryExpression[operator=/==/] > *',
    'SwitchStatement > .discriminant',
    'MemberExpression[computed=true] > .property',
  ].map((place) => ({ selector: `${place}:matches([name=${names}], [property.name=${names}])`, message }));

const LAYOUT_TESTS = forbidTests('/^(egress|entry)$/', 'Ask layoutOf(plan) what the layout means.');

const ASK_SYSTEM = 'Ask factsOf(host) or systemOf(host) what the operating system means.';
const OS_TESTS = [
  ...forbidTests('os', ASK_SYSTEM),
  {
    selector: 'MemberExpression[property.name=coreOs], ObjectPattern > [key.name=coreOs]',
    message: ASK_SYSTEM,
  },
];
const OS_TABLES = ['lib/model/settings/systems.ts', 'lib/hosts/systems/index.ts'];

export default defineConfig(
  { ignores: ['cdktf.out/', 'coverage/', 'dist/', '.hoplab/'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    files: ['**/*.ts'],
    ignores: ['__tests__/**'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  {
    files: ['lib/**', 'scripts/**'],
    rules: forbidImports(['cdktf', '@cdktf/*', 'constructs'], 'The tools must start without loading CDKTF.'),
  },
  {
    files: ['lib/**', 'constructs/**', 'stacks/**'],
    rules: { 'no-restricted-syntax': ['error', ...LAYOUT_TESTS, ...OS_TESTS] },
  },
  // A later block replaces the whole list.
  {
    files: ['lib/model/**', 'lib/environment/**'],
    rules: { 'no-restricted-syntax': ['error', ...OS_TESTS] },
  },
  { files: OS_TABLES, rules: { 'no-restricted-syntax': ['error', ...LAYOUT_TESTS] } },
  {
    files: ['sandbox/**'],
    rules: forbidImports(
      ['**/lib/model/**', '**/lib/environment/**', '**/lib/lab/**', '**/lib/operations/**', 'cdktf'],
      'The sandbox knows only what AWS would know.',
    ),
  },
  {
    // These run before, or in order to set up, TypeScript loading.
    files: ['**/*.js'],
    languageOptions: {
      sourceType: 'commonjs',
      globals: { process: 'readonly', console: 'readonly', __dirname: 'readonly' },
    },
    rules: { '@typescript-eslint/no-require-imports': 'off' },
  },
);
