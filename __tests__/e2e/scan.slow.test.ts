import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { exampleWithoutServers, makeProject, MINUTES, ROOT, succeeds, useSandbox } from '../support/project';

jest.setTimeout(10 * MINUTES);
useSandbox('--no-puppet', '--no-pods');

const project = makeProject('lab');

beforeAll(() => {
  project.write(exampleWithoutServers());
  succeeds(project.deploy({ stacks: 'lab_lab' }));
});

test('the example lab has only the trivy findings that the docs explain', () => {
  // A plan, because trivy does not read nested blocks in Terraform's JSON syntax.
  const script = `cd "$CDKTF_OUTPUT/stacks/lab_lab" && terraform plan -refresh=false -out=plan >/dev/null && mkdir scan && terraform show -json plan >scan/plan.json &&
      trivy config --quiet --skip-check-update --skip-version-check --disable-telemetry --format json scan`;
  const { Results } = JSON.parse(succeeds(project.exec(['sh', '-c', script])).stdout);
  const found = Results.flatMap(({ Misconfigurations = [] }) => Misconfigurations.map(({ ID }) => ID));
  const explained = readFileSync(join(ROOT, 'docs', 'security.md'), 'utf8').match(/AWS-\d{4}/g);
  expect(new Set(found)).toEqual(new Set(explained));
});
