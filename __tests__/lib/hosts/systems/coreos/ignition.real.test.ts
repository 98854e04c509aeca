import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { ignitionConfig } from '../../../../../lib/hosts/systems/coreos/ignition';
import { userDataBytes } from '../../../../../lib/hosts/systems/user-data';
import { applyIgnition } from '../../../../../sandbox/coreos/ignition';
import { artifactDir } from '../../../../../sandbox/setup/cache';
import { coreOsParts, VALIDATOR } from '../../../../../sandbox/setup/coreos';
import { planOf } from '../../../../support/plans';

const validator = join(artifactDir(coreOsParts), VALIDATOR);
const host = planOf({ proxy: { image: 'fedora-coreos' } }).hosts.proxy;
const KEYS = {
  operatorPublic: `ssh-ed25519 ${'A'.repeat(68)}\n`,
  firstBootPublic: 'unused',
  firstBootPrivateBase64: Buffer.alloc(387, 0xfb).toString('base64'),
};
const rendered = (keys = {}) => JSON.stringify(ignitionConfig(host, { ...KEYS, ...keys }));

function validate(input) {
  const { status, stdout, stderr } = spawnSync(validator, ['-'], { input, encoding: 'utf8' });
  return { status, output: (stdout + stderr).trim() };
}

test('ignition-validate passes the config with no warning', () => {
  expect(validate(rendered())).toEqual({ status: 0, output: '' });
});

test.each([
  ['a key that is not base64', rendered({ firstBootPrivateBase64: 'not base64!' }), 'contents.source'],
  ['a relative path', rendered().replace('"/etc/hoplab', '"etc/hoplab'), 'path not absolute'],
])('ignition-validate catches %s', (_, config, message) => {
  expect(validate(config)).toEqual({ status: 1, output: expect.stringContaining(message) });
});

test('it is frozen, because a change to it replaces every running CoreOS host', () => {
  expect(createHash('sha256').update(rendered()).digest('hex').slice(0, 16)).toBe('30e831f7c4c5cc45');
});

test("Terraform's expressions go in unchanged, and are the only ones", () => {
  const config = rendered({ operatorPublic: '${a.b}', firstBootPrivateBase64: '${base64encode(c.d)}' });
  expect(config.match(/[$%]\{.*?\}/g)).toEqual(['${a.b}', '${base64encode(c.d)}']);
});

test('the estimate of its size is close, and not too low', () => {
  expect(userDataBytes(host) - rendered().length).toBeGreaterThanOrEqual(0);
  expect(userDataBytes(host) - rendered().length).toBeLessThan(100);
});

test.each([
  ['a cloud-config', '#cloud-config\n{}', 'failed'],
  ['a valid key that it does not know', '{"ignition":{"version":"3.3.0"},"systemd":{}}', 'systemd'],
  ['a path outside /etc', rendered().replace('/etc/hoplab', '/usr/hoplab'), 'does not know'],
])("the sandbox's stand-in refuses %s before it writes anything", async (_, config, message) => {
  await expect(applyIgnition('/dev/null/root', config, validator)).rejects.toThrow(message);
});
