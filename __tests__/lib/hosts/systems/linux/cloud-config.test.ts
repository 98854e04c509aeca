import { createHash } from 'node:crypto';
import { hostConfig, keysConfig } from '../../../../../lib/hosts/systems/linux/cloud-config';
import { EXAMPLE, planOf } from '../../../../support/plans';

const configOf = (settings, id = 'org1/web1') => hostConfig(planOf(settings).hosts[id]);
const withWeb1 = (web1, tenant = {}) => ({
  tenants: { org1: { ...EXAMPLE.tenants.org1, ...tenant, nodes: { web1 } } },
});

test('user data is frozen, because a change to it replaces every running host', () => {
  const keys = keysConfig({ firstBootPrivate: 'a', firstBootPublic: 'b', operatorPublic: 'c' });
  const rendered = JSON.stringify([configOf({}), configOf({}, 'org1/hop1'), keys]);
  expect(createHash('sha256').update(rendered).digest('hex').slice(0, 16)).toBe('981ec044286a5896');
});

test('what is pushed over SSH stays out of user data', () => {
  const edited = withWeb1(
    { sshPort: 2222, packages: ['tree'], size: 't3.large' },
    { allow: ['example.org'], user: 'deploy' },
  );
  expect(configOf({ ...edited, proxy: { auth: true }, tags: { team: 'a' } })).toEqual(configOf({}));
});

test('choosing another image changes user data, and so replaces the host', () => {
  expect(configOf(withWeb1({ sshPort: 2222, image: 'debian-12' }))).not.toEqual(configOf({}));
});
