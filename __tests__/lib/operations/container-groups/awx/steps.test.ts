import { removeFromAwx } from '../../../../../lib/operations/container-groups/awx/steps';

const registration = {
  name: 'dev--org1',
  mark: 'of dev',
  keep: false,
  access: { url: 'https://localhost:1', token: { variable: 'TEST_TOKEN' } },
};

test('an unreachable AWX fails the destroy hook, and the message gives both ways on', async () => {
  Object.assign(process.env, { TEST_TOKEN: 'token', HOPLAB_API_TIMEOUT: '1', HOPLAB_SKIP_DEREGISTER: '' });
  await expect(removeFromAwx(registration, () => undefined)).rejects.toThrow(
    /dev--org1 was not removed from AWX\. Cannot reach AWX at https:\/\/localhost:1[^]*same command again[^]*HOPLAB_SKIP_DEREGISTER=1/,
  );
});
