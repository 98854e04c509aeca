import { awxCandidates } from '../../../../../lib/operations/sweep/awx';
import { AWX_ORG1_TOKEN } from '../../../../../sandbox/awx/server';
import { awx, groupsOf, launch, local, log, MARK, NAME, remove, sync, TENANT, useAwx } from './support';

useAwx();

const asAdmin = (path, body) => local.api('POST', path, body, AWX_ORG1_TOKEN);
const clusterCredentials = async () => (await local.all('credentials/')).filter(({ kind }) => kind !== 'ssh');
let organization, attached;

beforeEach(async () => {
  organization = await local.idOf('organizations', 'org1');
  const template = await asAdmin('job_templates/', { name: 'theirs', organization });
  attached = `job_templates/${template.body.id}/credentials/`;
  await sync();
});

/** Leaves the objects as release 0.1.0 made them, with the credential in a template of the organization's admin. */
async function makeOld() {
  const [{ id }] = await clusterCredentials();
  await local.api('PATCH', `credentials/${id}/`, { organization });
  const group = await local.idOf('instance_groups', NAME);
  await local.api('POST', `organizations/${organization}/instance_groups/`, { id: group });
  expect((await asAdmin(attached, { id })).status).toBe(204);
  return id;
}

test("the organization's admin can neither attach nor copy it", async () => {
  const [{ id, ...credential }] = await clusterCredentials();
  expect(credential.organization).toBeNull();
  expect((await asAdmin(attached, { id })).status).toBe(403);
  expect((await asAdmin(`credentials/${id}/copy/`, { name: 'mine' })).status).toBe(403);
});

test("the organization's other jobs do not run in the lab's pods", async () => {
  await local.add('inventories', { name: 'other', organization });
  const { body } = await local.api('POST', '/sandbox/jobs/', { inventory: 'other', credential: NAME });
  expect(body.detail).toMatch(/would not run in a container group/);
});

test.each(['org1', 'org2'])(
  'an upgrade in %s takes it from a template, and unlinks the group',
  async (name) => {
    await makeOld();
    await sync({ organization: name, cluster: { ...TENANT.cluster, token: 'renewed' } });
    expect(await local.names(attached)).toEqual([]);
    expect(await clusterCredentials()).toMatchObject([{ organization: null }]);
    expect(await groupsOf('org1')).toEqual([]);
    expect((await launch()).cluster.bearer_token).toBe('renewed');
  },
);

test("the token is never written to an existing credential, which may be a user's copy with the same name and mark", async () => {
  const copy = (await asAdmin(`credentials/${await makeOld()}/copy/`, { name: 'mine' })).body.id;
  await local.api('PATCH', `credentials/${copy}/`, { name: NAME, organization: null });
  const earlier = (await clusterCredentials()).map(({ id }) => id);
  await sync();
  expect((await clusterCredentials()).map(({ id }) => earlier.includes(id))).toEqual([false]);
});

test.each(['old', 'new'])('a destroy and a sweep each find it in its %s form', async (form) => {
  if (form === 'old') await makeOld();
  const things = await awxCandidates(awx, { lab: 'dev', mark: MARK }, { recorded: [], keep: false }, log);
  expect(things.filter(({ kind, status }) => kind === 'credential' && status === 'stray')).toHaveLength(2);
  await remove();
  expect(await local.objects()).toEqual([]);
});
