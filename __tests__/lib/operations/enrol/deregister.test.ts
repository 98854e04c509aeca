import { deregister } from '../../../../lib/operations/enrol/deregister';

const registration = {
  service: 'octopus',
  lab: 'dev',
  name: 'web1.a.dev.lab.internal',
  thumbprint: 'AB'.repeat(20),
  access: {
    url: 'https://localhost:1',
    server: { host: 'localhost', port: 1 },
    space: "Lab's",
    apiKey: { variable: 'TEST_KEY' },
  },
};

beforeEach(() =>
  Object.assign(process.env, { TEST_KEY: 'API-TEST', HOPLAB_API_TIMEOUT: '1', HOPLAB_SKIP_DEREGISTER: '' }),
);

test('an unreachable server fails the hook, and the message gives both ways on', async () => {
  await expect(deregister(registration)).rejects.toThrow(
    /was not deregistered\. Cannot reach Octopus at https:\/\/localhost:1[^]*same command again[^]*HOPLAB_SKIP_DEREGISTER=1/,
  );
});

test('the switch skips it, and prints the command that finishes the job', async () => {
  process.env.HOPLAB_SKIP_DEREGISTER = '1';
  expect(
    await deregister({ ...registration, access: { ...registration.access, ca: { file: 'my ca.pem' } } }),
  ).toContain(
    `OCTOPUS_API_KEY="$TEST_KEY" OCTOPUS_CA="$(cat <'my ca.pem')" npx hoplab deregister octopus --name web1.a.dev.lab.internal --url https://localhost:1 --space 'Lab'\\''s'`,
  );
});
