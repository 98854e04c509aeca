import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { EC2 } from '@aws-sdk/client-ec2';
import { privatePath, writePrivateFile } from '../../../../lib/base/private-files';
import { clientSettings } from '../../../../lib/clients/aws/client';
import { parseEnvironment } from '../../../../lib/environment';
import { stackName } from '../../../../lib/model/plan/names';
import { statePath } from '../../../../lib/model/stored/state-place';
import { useAwsApi } from '../../../support/aws-api';
import { scratchFolder } from '../../../support/folders';
import { yamlOf } from '../../../support/plans';

export const client = (Client = EC2) => new Client(clientSettings({ region: 'us-east-1' }));
export const environmentOf = (name, settings = {}) =>
  parseEnvironment(name, yamlOf({ cluster: undefined, ...settings }));

/** moto on loopback, with the sandbox's mends and its company network. */
export function useAws(callsFile = undefined) {
  const folder = scratchFolder();
  useAwsApi(callsFile);
  beforeAll(() => {
    for (const name of Object.keys(process.env))
      if (/^(HOPLAB_INSTANCE|KUBE)/.test(name)) delete process.env[name];
    Object.assign(process.env, {
      KUBECONFIG: join(folder, 'kubeconfig'),
      HOPLAB_HOME: mkdtempSync(join(folder, 'home-')),
      HOPLAB_API_TIMEOUT: '50',
    });
  });
}

export const LAB_ID = '0123456789ab';

/** Gives a lab with local state its id, as its first plan would. */
export const giveId = (lab, id = LAB_ID) =>
  writePrivateFile(privatePath('state', `${stackName(lab, 'lab')}.id`), id);

/** The tags of a lab that this checkout has deployed. */
export function tagsFor(lab, more = {}) {
  giveId(lab);
  const tags = { 'hoplab:lab': lab, 'hoplab:state': `local:${LAB_ID}`, ...more };
  return Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));
}
export const tagged = (ResourceType, Tags) => (Tags ? { TagSpecifications: [{ ResourceType, Tags }] } : {});

/** `entries` are pairs of a type and its attributes, or its id. */
export const stateOf = (entries) =>
  JSON.stringify({
    version: 4,
    resources: entries.map(([type, values, name = 'any']) => ({
      mode: 'managed',
      type,
      name,
      instances: [{ attributes: typeof values === 'string' ? { id: values } : values }],
    })),
  });

export function writeState(lab, entries, part = 'lab') {
  const path = statePath(stackName(lab, part));
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, stateOf(entries));
  return path;
}

/** A VPC with a subnet and a gateway endpoint. */
export async function smallLab(Tags) {
  const ec2 = client();
  const { VpcId } = (await ec2.createVpc({ CidrBlock: '10.0.0.0/16', ...tagged('vpc', Tags) })).Vpc;
  const { SubnetId } = (
    await ec2.createSubnet({ VpcId, CidrBlock: '10.0.1.0/24', ...tagged('subnet', Tags) })
  ).Subnet;
  const ServiceName = 'com.amazonaws.us-east-1.s3';
  const endpoint = { VpcId, ServiceName, VpcEndpointType: 'Gateway', ...tagged('vpc-endpoint', Tags) };
  const { VpcEndpointId } = (await ec2.createVpcEndpoint(endpoint)).VpcEndpoint;
  const entries = [
    ['aws_vpc', VpcId],
    ['aws_subnet', SubnetId],
    ['aws_vpc_endpoint', VpcEndpointId],
  ];
  return { VpcId, SubnetId, entries };
}

export async function launch(SubnetId, Tags) {
  const [{ ImageId }] = (await client().describeImages({})).Images;
  const input = { ImageId, SubnetId, MinCount: 1, MaxCount: 1, ...tagged('instance', Tags) };
  return (await client().runInstances(input)).Instances[0].InstanceId;
}

export const vpcExists = async (id) =>
  (await client().describeVpcs({})).Vpcs.some(({ VpcId }) => VpcId === id);
export const stateOfInstance = async (id) =>
  (await client().describeInstances({ InstanceIds: [id] })).Reservations[0].Instances[0].State.Name;
