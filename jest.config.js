// No test may look for AWS credentials at the instance metadata address, whatever it forgets to mock.
process.env.AWS_EC2_METADATA_DISABLED = 'true';

const ESM_ONLY = [
  'p-retry',
  'is-network-error',
  'p-limit',
  'yocto-queue',
  '@kubernetes/client-node',
  'openid-client',
  'oauth4webapi',
  'jose',
];

const project = (displayName, testMatch, ignore = []) => ({
  displayName,
  testMatch: [`<rootDir>/__tests__/${testMatch}`],
  testPathIgnorePatterns: ignore,
  transform: { '\\.[jt]s$': '<rootDir>/__tests__/support/transform.js' },
  transformIgnorePatterns: [`/node_modules/(?!(${ESM_ONLY.join('|')})/)`],
});

module.exports = {
  testTimeout: 60_000,
  testSequencer: './__tests__/support/sequencer.js',
  projects: [
    project('unit', '**/*.test.ts', ['/__tests__/e2e/', '\\.(real|slow)\\.test\\.ts$']),
    project('programs', '**/*.real.test.ts'),
    project('e2e', 'e2e/*.test.ts', ['\\.slow\\.test\\.ts$']),
    {
      ...project('shared', 'e2e/shared/*.test.ts'),
      globalSetup: '<rootDir>/__tests__/support/shared-sandbox.js',
    },
    project('slow', '**/*.slow.test.ts'),
  ],
};
