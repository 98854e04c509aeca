const NODE = 'tenants.*.nodes.*';
const HOP = 'tenants.*.jumphosts[]';

const inBothForms = (...fields) => fields.flatMap((field) => [field, `${field}.file`]);

const OF_HOOKS = [
  ...inBothForms('puppet.ca', 'puppet.cert', 'puppet.key', 'octopus.ca'),
  'octopus.apiKey.file',
];
const IMAGES = ['defaults', 'proxy', 'registry', 'openshift.installer', HOP, NODE].map(
  (machine) => `${machine}.image.name`,
);
const BOOT = [`${NODE}.bootCommands[]`];
const OCTOPUS = ['octopus', `${NODE}.octopus`].flatMap((at) => [`${at}.environments[]`, `${at}.roles[]`]);

/** Where each field that takes free text ends up. Each place has a reader in arrival.real.test.ts. */
export const DESTINATIONS = {
  providers: ['tags.<key>', 'tags.*', 'aws.ignoreTags[]', 'cluster.context'],
  imageSearch: IMAGES,
  firstBoot: [...IMAGES, ...BOOT],
  credentialFiles: [
    ...OF_HOOKS,
    ...inBothForms('registry.pullSecret', 'registry.ca', 'cluster.pullSecrets[]', 'awx.ca', 'awx.clusterCa'),
    ...inBothForms(`${NODE}.ca`),
    ...inBothForms(
      'openshift.pullSecret',
      'openshift.sshKey',
      'openshift.mirrorCa',
      `${HOP}.key`,
      `${NODE}.key`,
    ),
    ...['registry.password', 'kerberos.password', 'awx.token', 'tenants.*.domainJoin.password'].map(
      (field) => `${field}.file`,
    ),
    `${HOP}.passphrase.file`,
    `${NODE}.passphrase.file`,
  ],
  manualCommand: [...OF_HOOKS, 'octopus.space'],
  certificate: ['subject.ST', 'subject.L', 'subject.O', 'subject.OU', 'keyFile'].map(
    (field) => `octopus.certificate.${field}`,
  ),
  facts: ['puppet.facts.*', `${NODE}.puppet.facts.*`, 'octopus.space', ...OCTOPUS],
  octopus: ['octopus.space', ...OCTOPUS],
  awx: ['awx.organization', 'tenants.*.organization'],
  domainJoin: ['tenants.*.domainJoin.user', 'tenants.*.domainJoin.ou'],
  registryLogin: ['registry.user'],
  nodeTags: [`${NODE}.tags.<key>`, `${NODE}.tags.*`],
  inventory: [`${NODE}.vars.*`],
  script: [`${NODE}.vars.*`, 'tenants.*.provision[].vars.*'],
  checks: ['run', 'url', 'contains'].map((key) => `tenants.*.checks.*.${key}`),
  installConfig: ['registry.user'],
};

export const FREE_FIELDS = [...new Set(Object.values(DESTINATIONS).flat())];
