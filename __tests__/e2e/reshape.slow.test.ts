import { everything, makeProject, MINUTES, succeeds, useSandbox } from '../support/project';

jest.setTimeout(15 * MINUTES);
useSandbox('--no-puppet', '--no-pods');

const project = makeProject('long');
const lab = (tenants, more = {}) => ({ region: 'us-east-1', allowFrom: '198.51.100.7', tenants, ...more });
const idOf = (host) => project.lab().manifest.instances[host].id;

test('a 16-hop lab is verified, shortened, given a cluster later, and destroyed', () => {
  const before = everything(project);
  project.write(lab({ a: { slot: 50, jumphosts: 16, nodes: { node: {} } }, b: { slot: 1 } }));
  expect(succeeds(project.deploy({ stacks: 'long_lab' })).output).toMatch(/ok +a\/hop16: [^]*is verified/);
  const kept = ['proxy', 'a/hop2', 'a/node'];
  const ids = kept.map(idOf);

  project.write(lab({ a: { slot: 50, jumphosts: 2, nodes: { node: {} } } }, { cluster: {} }));
  expect(succeeds(project.deploy()).output).toContain('is verified');
  expect(kept.map(idOf)).toEqual(ids);
  expect(everything(project)).toContain('long--a');

  succeeds(project.destroy());
  expect(everything(project)).toEqual(before);
});
