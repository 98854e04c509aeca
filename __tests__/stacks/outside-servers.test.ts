import { LAYOUTS, SERVERS } from '../support/plans';
import { synth } from '../support/synth';

const checked = (settings) => synth(settings).lab.locals.check_outside_servers_inputs.lab;

test('the VPC and the instances wait for the check, which waits for nothing', () => {
  const { resource } = synth(SERVERS).lab;
  for (const block of [resource.aws_vpc.lab, resource.aws_instance.hosts])
    expect(block.depends_on).toContain('terraform_data.check_outside_servers');
  expect(resource.terraform_data.check_outside_servers.depends_on ?? []).toEqual([]);
  expect(JSON.stringify(checked(SERVERS))).not.toContain('${');
});

test('only the servers that the lab needs are checked', () => {
  expect(Object.keys(checked(SERVERS))).toEqual(expect.arrayContaining(['puppet', 'octopus', 'awx']));
  expect(checked(SERVERS).octopus.environments).toEqual(['Development']);
  const tenants = { org1: { slot: 1, nodes: { web1: { puppet: false } } } };
  expect(checked({ ...SERVERS, tenants }).puppet).toBeUndefined();
  expect(checked({})).toBeUndefined();
});

test("an AWX in the lab's own cluster is not called before that cluster exists", () => {
  const openshift = { ...LAYOUTS.openshift, tenants: { org1: { slot: 1 } } };
  const url = `https://awx.apps.dev.${openshift.openshift.baseDomain}`;
  expect(checked({ ...openshift, cluster: {}, awx: { url } })).toBeUndefined();
  expect(checked({ ...openshift, cluster: {}, awx: SERVERS.awx }).awx).toMatchObject(SERVERS.awx);
});
