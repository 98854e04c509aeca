import { checkOperatorAddress } from '../../sandbox/addresses';
import { requireCapableMachine } from '../../sandbox/requirements';

const capable = { platform: 'linux', arch: 'x64', uid: 0, cgroupV2: true };

test.each([
  [{ uid: 1000 }, 'needs root'],
  [{ platform: 'darwin', uid: 501 }, 'needs Linux, and this is darwin'],
  [{ arch: 'arm64' }, 'needs an x86-64 processor'],
  [{ cgroupV2: false }, 'needs cgroup v2'],
])('a machine with %j hears what is missing and what still runs', (difference, missing) => {
  const check = () => requireCapableMachine({ ...capable, ...difference });
  expect(check).toThrow(missing);
  expect(check).toThrow(/npm run test:unit.*hoplab check.*cdktf synth/);
  expect(check).toThrow(expect.objectContaining({ exitCode: 1 }));
});

test('root on Linux is enough', () => {
  expect(() => requireCapableMachine(capable)).not.toThrow();
});

test.each(['nobody', '198.51.100.0/24', '203.0.113.9', '192.0.2.10', '127.0.0.1'])(
  '%s is refused as the operator address',
  (address) => {
    expect(() => checkOperatorAddress(address)).toThrow(expect.objectContaining({ exitCode: 2 }));
  },
);
