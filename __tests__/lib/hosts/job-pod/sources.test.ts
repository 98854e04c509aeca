import { writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { serverOf } from '../../../../lib/clients/kubernetes/kubeconfig';
import { mergePullSecrets } from '../../../../lib/hosts/registry/pull-secret';
import { scratchFolder } from '../../../support/folders';

const folder = scratchFolder();
const fileWith = (name, content) => {
  writeFileSync(join(folder, name), typeof content === 'string' ? content : JSON.stringify(content));
  return join(folder, name);
};
afterEach(() => jest.restoreAllMocks());

test('pull secrets are joined, from files and from variables that hold text or a path', () => {
  const login = (registry) => ({ auths: { [registry]: { auth: registry } } });
  jest.replaceProperty(process, 'env', { TEXT: JSON.stringify(login('b')), FILE: fileWith('c', login('c')) });
  const merged = mergePullSecrets([
    { file: fileWith('a', login('a')) },
    { variable: 'TEXT' },
    { variable: 'FILE' },
  ]);
  expect(Object.keys(JSON.parse(merged).auths)).toEqual(['a', 'b', 'c']);
});

test('entries that hold no secret are left out', () => {
  const auths = { a: { registrytoken: 'x' }, b: { email: 'b@example.com' }, c: {} };
  expect(JSON.parse(mergePullSecrets([{ file: fileWith('some', { auths }) }]))).toEqual({
    auths: { a: auths.a },
  });
});

test.each([
  ['{"auths": hunter2', 'is not valid JSON'],
  ['{"auths": {"quay.io": {}}, "credsStore": "hunter2"}', 'holds no login'],
  ['{"auths": {"quay.io": {"auth": "", "email": "hunter2"}}}', 'holds no login'],
  ['null', 'holds no login'],
])('the pull secret %s is refused without being shown', (content, cause) => {
  const read = () => mergePullSecrets([{ file: fileWith('bad', content) }]);
  expect(read).toThrow(cause);
  expect(read).not.toThrow('hunter2');
});

test("the API's URL is found across kubeconfig files as kubectl finds it", () => {
  const config = (name) => ({
    'current-context': name,
    contexts: [{ name, context: { cluster: name } }],
    clusters: [{ name, cluster: { server: `https://${name}` } }],
  });
  const files = [join(folder, 'absent'), fileWith('one', config('one')), fileWith('two', config('two'))];
  jest.replaceProperty(process, 'env', { KUBECONFIG: files.join(delimiter) });
  expect([serverOf(undefined), serverOf('two')]).toEqual(['https://one', 'https://two']);
  expect(() => serverOf('three')).toThrow('Set cluster.api');
});
