import { accountCommands, sshdSettings } from '../../../../../lib/hosts/systems/linux/accounts';
import { labOf } from '../../../../support/plans';

const permitOpen = ({ manifest }, id) => sshdSettings(manifest, manifest.plan.hosts[id]).at(-1).trim();

test("the jump account forwards only along the Plan's next step", () => {
  expect(permitOpen(labOf(), 'org1/hop1')).toBe('PermitOpen 10.0.128.4:22 hop2.org1.dev.lab.internal:22');
  expect(permitOpen(labOf(), 'org1/hop5')).toBe('PermitOpen 10.0.255.6:2222 web1.org1.dev.lab.internal:2222');
  expect(permitOpen(labOf({ tenants: { a: { slot: 1 } } }), 'a/hop1')).toBe('PermitOpen none');
});

test.each([
  ['proxy', ['private:host/proxy', 'public:host/proxy']],
  ['org1/hop2', ['public:jump/org1', 'private:host/org1/hop2', 'public:host/org1/hop2']],
  ['org2/db1', ['public:machine/org2', 'private:host/org2/db1', 'public:host/org2/db1']],
])('%s is sent its own keys and no others', (id, keys) => {
  const lab = labOf();
  const files = accountCommands(lab, lab.manifest.plan.hosts[id])
    .filter((command) => command.startsWith('put '))
    .map((command) => Buffer.from(command.split(' ').at(-1), 'base64').toString());
  expect(files.join('\n').match(/(private|public):\S+/g)).toEqual(keys);
});
