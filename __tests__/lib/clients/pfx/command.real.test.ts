import { spawnSync, type SpawnSyncReturns } from 'node:child_process';
import { join } from 'node:path';

const HOPLAB = join(__dirname, '../../../../scripts/hoplab.js');

function pfx(input: string | Buffer): SpawnSyncReturns<string> {
  return spawnSync(process.execPath, [HOPLAB, 'pfx'], { input, encoding: 'utf8' });
}

test('prints one JSON object of strings, and nothing else', () => {
  const { status, stdout, stderr } = pfx('{"fqdn": "a.example"}');
  expect([status, stderr]).toEqual([0, '']);
  expect(JSON.parse(stdout)).toEqual({
    pfx_base64: expect.stringMatching(/^[A-Za-z0-9+/]+=*$/),
    thumbprint: expect.stringMatching(/^[0-9A-F]{40}$/),
  });
});

test.each([
  ['', 'stdin is not JSON.\n'],
  ['{}', 'fqdn is required.\n'],
  [Buffer.from('{"fqdn": "é"}', 'latin1'), 'stdin is not UTF-8.\n'],
])('bad input gives one line on stderr and exit 2 (%#)', (input, stderr) => {
  expect(pfx(input)).toMatchObject({ status: 2, stdout: '', stderr });
});

test('does not wait for a terminal', () => {
  const command = '"$NODE" "$HOPLAB" pfx';
  const env = { ...process.env, NODE: process.execPath, HOPLAB };
  const { status, stdout } = spawnSync('script', ['-qec', command, '/dev/null'], { env, encoding: 'utf8' });
  expect([status, stdout]).toEqual([2, expect.stringMatching(/^Pipe a JSON object in.*\r\n$/)]);
});

test('a subject of 100 MB is refused before it has all been read', () => {
  const script = `{ printf '{"fqdn": "a", "O": "'; head -c 100000000 /dev/zero | tr '\\0' x && echo 'read it all' >&2; } | "$0" "$1" pfx`;
  const { status, stderr } = spawnSync('sh', ['-c', script, process.execPath, HOPLAB], { encoding: 'utf8' });
  expect([status, stderr]).toEqual([2, expect.stringContaining('stdin is over 8 MB.')]);
  expect(stderr).not.toContain('read it all');
});
