// Lets `npm test` and `npm run demo` work in a fresh clone. Plain JavaScript: nothing is installed yet.
const { spawnSync } = require('node:child_process');
const { statSync } = require('node:fs');
const { join } = require('node:path');

const root = join(__dirname, '..');
const changedAt = (file) => statSync(join(root, file), { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  console.error('Installing the npm packages of package-lock.json into node_modules/');
  const { status } = spawnSync('npm ci --prefer-offline', { cwd: root, stdio: 'inherit', shell: true });
  process.exit(status ?? 1);
}
