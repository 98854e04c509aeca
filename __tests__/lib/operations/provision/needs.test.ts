import { execFileSync } from 'node:child_process';
import { gzipSync } from 'node:zlib';
import { HOPLAB_PROGRAM } from '../../../../lib/base/package-files';

function check(step) {
  const HOPLAB_INPUT_0 = gzipSync(
    JSON.stringify({ steps: [{ file: 'site.yml', secrets: {}, ...step }] }),
  ).toString('base64');
  const args = [HOPLAB_PROGRAM, 'hook', '--project', '.', '--state', '"local"', 'check-provision'];
  return () =>
    execFileSync(process.execPath, args, { env: { PATH: '/nowhere', HOPLAB_INPUT_0 }, stdio: 'pipe' });
}

test('a deploy stops early without Ansible or a secret, and a script needs no Ansible', () => {
  expect(check({ kind: 'playbook', secrets: { password: { variable: 'UNSET' } } })).toThrow(
    /ansible-playbook is not on the PATH\n.*Remedy: install Ansible[^]*The secret password of site.yml is missing/,
  );
  expect(check({ kind: 'script' })).not.toThrow();
}, 30_000);
