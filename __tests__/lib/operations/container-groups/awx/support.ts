import { Awx } from '../../../../../lib/clients/awx/api';
import { removeTenant } from '../../../../../lib/operations/container-groups/awx/remove';
import { syncTenant } from '../../../../../lib/operations/container-groups/awx/sync';
import { AWX_TOKEN } from '../../../../../sandbox/logins';
import { pem, startLocalAwx } from '../../../../sandbox/awx/support';

export const NAME = 'dev & co+1--org1';
export const MARK = 'hoplab:1:us-east-1:dev';
export const TENANT = {
  name: NAME,
  mark: MARK,
  organization: 'org1',
  maxJobs: 20,
  pod: { metadata: { namespace: 'dev-org1', annotations: { note: 'no' } } },
  cluster: { url: 'https://cluster.example.com', token: 'SECRET-token', ca: pem('AAAA', 'CERTIFICATE') },
  machine: { username: 'ops', privateKey: pem('SECRETkey'), password: 'SECRET "word"' },
  inventory: {
    hosts: { web1: { ansible_port: 2222 }, db1: {} },
    groups: { web: { hosts: ['web1'], vars: { tier: 1 } }, db: { hosts: ['db1'], vars: {} } },
  },
};
export let local, awx, lines;

export const log = (line) => lines.push(line);
export const open = (changes = {}) =>
  Awx.open({ url: local.url, token: { variable: 'TEST_TOKEN' }, ca: { variable: 'TEST_CA' }, ...changes });
export const sync = (changes = {}, onLine = log) => syncTenant(awx, { ...TENANT, ...changes }, onLine);
export const remove = (onLine = log) => removeTenant(awx, TENANT, onLine);
export const launch = async () =>
  (await local.api('POST', '/sandbox/jobs/', { inventory: NAME, credential: NAME })).body;
export const failure = (promise) =>
  promise.then(
    () => 'no failure',
    ({ message }) => message,
  );
export const groupsOf = async (organization) =>
  local.names(`organizations/${await local.idOf('organizations', organization)}/instance_groups/`);

/** The writes since the last call of this. */
export const writes = () =>
  local.server.requests
    .splice(0)
    .filter(({ method }) => method !== 'GET')
    .map(({ method, url }) => `${method} ${url.split('/')[3]}`);

export async function signInWith(token) {
  process.env.TEST_TOKEN = token;
  awx = await open();
}

export async function start(options = {}) {
  await local?.server.close();
  local = await startLocalAwx(options);
  Object.assign(process.env, { TEST_CA: local.ca, HOPLAB_API_TIMEOUT: '10' });
  await signInWith(AWX_TOKEN);
  lines = [];
}

/** Gives each test an empty AWX. */
export function useAwx() {
  beforeEach(() => start());
  afterAll(() => local.server.close());
}
