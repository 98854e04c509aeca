import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { toolChecks } from '../../../../lib/operations/doctor/tools';
import { scratchFolder } from '../../../support/folders';
import { failure, findingsOf, PASS } from './support';

const scratch = scratchFolder();
afterEach(() => jest.restoreAllMocks());

/** The finding in a project that has these packages, each as `<name>@<version>`. */
async function findingWith(library, program) {
  const project = mkdtempSync(join(scratch, 'project-'));
  for (const [alias, spec] of Object.entries({ cdktf: library, 'cdktf-cli': program })) {
    if (!spec) continue;
    const [name, version] = spec.split('@');
    mkdirSync(join(project, 'node_modules', alias), { recursive: true });
    writeFileSync(join(project, 'node_modules', alias, 'package.json'), JSON.stringify({ name, version }));
  }
  jest.spyOn(process, 'cwd').mockReturnValue(project);
  return (await findingsOf(toolChecks().filter(({ name }) => name === 'cdktf'))).cdktf;
}

test.each([
  ['cdktf@0.21.0', 'cdktf-cli@0.21.0', 'cdktf 0.21.0, with cdktf-cli 0.21.0'],
  ['cdktf@0.21.0', '', 'cdktf 0.21.0, with no cdktf-cli'],
  ['cdktn@0.24.0', 'cdktf-cli@0.21.0', 'cdktn 0.24.0, with cdktf-cli 0.21.0'],
  ['cdktn@0.24.0', '', 'cdktn 0.24.0, with no cdktf-cli'],
])('%s with "%s" passes, and is named', async (library, program, detail) => {
  expect(await findingWith(library, program)).toMatchObject({ ...PASS, detail });
});

test.each(['cdktf@0.21.0', 'cdktn@0.24.0'])('%s with an older cdktf-cli fails', async (library) => {
  expect(await findingWith(library, 'cdktf-cli@0.20.12')).toMatchObject(
    failure(`cdktf-cli 0.20.12 does not fit ${library.replace('@', ' ')}`, /cdktf-cli@0\.21\.0$/),
  );
});

test('cdktf-cli without the library fails', async () => {
  expect(await findingWith('', 'cdktf-cli@0.21.0')).toMatchObject(
    failure(/cdktf is not installed/, /npm ci/),
  );
});
