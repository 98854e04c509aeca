import { everything, MINUTES, records, succeeds, useSandbox } from '../support/project';
import { servingTests, shopProject } from './parts/shop';

// The example as it is, through its whole life. shared/shop.test.ts deploys it in CI, with no Puppet.
jest.setTimeout(12 * MINUTES);
useSandbox();

const { project, text, edit } = shopProject();
const deploy = () => project.hoplab('deploy', 'shop', '--yes');
const ids = () => Object.entries(project.lab().manifest.instances).map(([host, { id }]) => `${host} ${id}`);
const runsIn = ({ output }) => output.match(/running \S+ on .*/g) ?? [];
const enrolled = () =>
  [...new Set(JSON.stringify(records().puppet ?? records()).match(/\w+(?=\.shop\.shop\.)/g))].sort();

test('plain cdktf deploys and provisions it, and its checks pass', () => {
  project.write(text);
  expect(succeeds(project.deploy()).output).toMatch(/ok {4}shop\/web1: .*check settled.*check site/);
  expect(JSON.parse(project.on('shop/web1', 'facter --json hoplab.groups hoplab.vars.listen'))).toEqual({
    'hoplab.groups': ['web'],
    'hoplab.vars.listen': 8080,
  });
});

servingTests(project);

test('a second deploy changes nothing', () => {
  const before = project.state();
  expect(succeeds(deploy()).output).toMatch(/no changes|up to date/i);
  expect(project.state()).toBe(before);
});

test('a file that Puppet would restore fails the check "settled", and stays as it is', () => {
  const original = project.on('shop/web1', 'cat /etc/hoplab-enrolled; echo edited >/etc/hoplab-enrolled');
  expect(project.verify().failures).toEqual([
    expect.stringMatching(/^shop\/web1: check settled: Puppet would change this node\n.*hoplab-enrolled/),
  ]);
  expect(project.on('shop/web1', 'cat /etc/hoplab-enrolled')).toBe('edited\n');
  project.on('shop/web1', `printf %s '${original}' >/etc/hoplab-enrolled`);
});

test('a count of 3 builds, enrols and provisions one node, and a count of 2 deregisters it', () => {
  const before = ids();
  project.write(text.replace('count: 2', 'count: 3'));
  const grown = succeeds(deploy());
  expect(runsIn(grown)).toEqual(['running environments/shop/site.yml on shop/web3']);
  expect(grown.output.match(/\S+(?=: enrolled in Puppet)/g)).toEqual(['shop/web3']);
  expect(ids().filter((id) => !before.includes(id))).toEqual([expect.stringMatching(/^shop\/web3 /)]);
  expect(enrolled()).toEqual(['web1', 'web2', 'web3']);

  project.write(text);
  expect(runsIn(succeeds(deploy()))).toEqual([]);
  expect([ids(), enrolled()]).toEqual([before, ['web1', 'web2']]);
});

test('a broken playbook fails the deploy with the host and the output, and the mended one runs alone', () => {
  const task = `    - name: Migrate\n      ansible.builtin.shell: echo no such table >&2; exit 3\n      when: tier == 'app'\n`;
  edit('site.yml', (old) => old.replace('  tasks:\n', `$&${task}`));
  const { status, output } = deploy();
  expect([status, output]).toEqual([
    1,
    expect.stringMatching(/Host: +shop\/app\n +Step: +provisioning[^]*task "Migrate"[^]*no such table/),
  ]);
  edit('site.yml', (old) => old.replace(task, ''));
  expect(runsIn(succeeds(deploy()))).toEqual([expect.stringContaining('site.yml')]);
});

test('a replaced db is provisioned again, and still has its data', () => {
  const { output } = succeeds(project.hoplab('recreate', 'shop', '--node', 'db'));
  expect(runsIn({ output })).toEqual(
    ['seed.sh', 'site.yml'].map((name) => `running environments/shop/${name} on shop/db`),
  );
  expect(project.on('shop/web1', 'curl -fsS localhost:8080')).toContain('samovar');
});

test('a destroy leaves nothing', () => {
  succeeds(project.hoplab('destroy', 'shop', '--yes'));
  expect([everything(project, 'shop'), enrolled()]).toEqual([[], []]);
});
