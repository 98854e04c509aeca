import type { EC2, Instance, Tag } from '@aws-sdk/client-ec2';
import { clientSettings, using, withEc2 } from '../aws/client';
import { LAB_TAG, STATE_TAG } from '../plan/names';
import { type Amounts, estimateVcpus, isStandardType, needsOf, type Quota, QUOTAS } from '../plan/quotas';
import type { Plan } from '../plan/types';
import { placeName, placeOfPlan, stateTag } from '../state/place';
import { failed, passed, skipped, type Verdict } from '../verify/findings';
import { type Check, within } from './checks';

const QUOTA_MS = 20_000;

function isOwn(plan: Plan, { Tags = [] }: { Tags?: Tag[] }): boolean {
  const tag = (key: string): string | undefined => Tags.find(({ Key }) => Key === key)?.Value;
  const place = placeOfPlan(plan);
  return (
    tag(LAB_TAG) === plan.lab &&
    [undefined, placeName(place), stateTag(place, plan.id)].includes(tag(STATE_TAG))
  );
}

/** Unless MaxResults is given, EC2 answers in one page. */
async function instancesWhere(ec2: EC2, Name: string, Values: string[]): Promise<Instance[]> {
  const { Reservations = [] } = await ec2.describeInstances({ Filters: [{ Name, Values }] });
  return Reservations.flatMap(({ Instances = [] }) => Instances);
}

function vcpusOf({ CpuOptions, InstanceType }: Instance): number {
  return (
    (CpuOptions?.CoreCount ?? 0) * (CpuOptions?.ThreadsPerCore ?? 1) || estimateVcpus(InstanceType ?? '')
  );
}

/** By all but this lab. What runs in its VPC is its own, which takes in an OpenShift cluster. */
async function usedByOthers(ec2: EC2, plan: Plan): Promise<Amounts> {
  const [{ Vpcs = [] }, { InternetGateways = [] }, instances] = await Promise.all([
    ec2.describeVpcs({}),
    ec2.describeInternetGateways({}),
    instancesWhere(ec2, 'instance-state-name', ['pending', 'running']),
  ]);
  const own = Vpcs.filter((vpc) => isOwn(plan, vpc)).map(({ VpcId }) => VpcId);
  return {
    vpcs: Vpcs.length - own.length,
    gateways: InternetGateways.filter((gateway) => !isOwn(plan, gateway)).length,
    vcpus: instances
      .filter((each) => !own.includes(each.VpcId) && each.InstanceLifecycle !== 'spot')
      .filter(({ InstanceType }) => isStandardType(InstanceType ?? ''))
      .reduce((sum, instance) => sum + vcpusOf(instance), 0),
  };
}

/** Nothing if Service Quotas does not tell. */
async function limitOf(plan: Plan, { service, code }: Quota): Promise<number | undefined> {
  const settings = clientSettings(plan);
  const { ServiceQuotas } = await import('@aws-sdk/client-service-quotas');
  const answer = await using(new ServiceQuotas(settings), (client) =>
    within(QUOTA_MS, () => client.getServiceQuota({ ServiceCode: service, QuotaCode: code })),
  ).catch(() => undefined);
  return answer?.Quota?.Value;
}

export function quotaChecks(plan: Plan, labId: Promise<string | undefined>): Check[] {
  const needs = needsOf(plan);
  let usage: Promise<Amounts> | undefined;
  const check = async (key: keyof Amounts): Promise<Verdict> => {
    const quota = QUOTAS[key];
    usage ??= withEc2(plan, async (ec2) => usedByOthers(ec2, { ...plan, id: await labId }));
    const [{ [key]: used }, limit] = await Promise.all([usage, limitOf(plan, quota)]);
    const detail = `the lab takes ${needs[key]} and others take ${used}, of ${limit ?? `AWS's default of ${quota.initial}`}`;
    if (used + needs[key] <= (limit ?? quota.initial)) return passed(detail);
    // AWS raises that of vCPUs by itself, and use beyond a default shows that it was raised.
    if (limit === undefined && (key === 'vcpus' || used > quota.initial))
      return {
        ...skipped(`${detail}; the account's own quota cannot be read`),
        remedy: 'allow servicequotas:GetServiceQuota',
      };
    const request = `--region ${plan.region} --service-code ${quota.service} --quota-code ${quota.code} --desired-value ${used + needs[key]}`;
    return failed(detail, `free some, or run: aws service-quotas request-service-quota-increase ${request}`);
  };
  return (Object.keys(QUOTAS) as (keyof Amounts)[])
    .filter((key) => needs[key] > 0)
    .map((key) => ({
      name: `room for ${QUOTAS[key].name}`,
      run: () => check(key),
      remedy: 'allow ec2:DescribeVpcs, ec2:DescribeInternetGateways and ec2:DescribeInstances',
    }));
}

export function elasticIpChecks(plan: Plan, labId: Promise<string | undefined>): Check[] {
  const check = async (ec2: EC2, id: string): Promise<Verdict> => {
    const { Addresses: [address] = [] } = await ec2.describeAddresses({
      Filters: [{ Name: 'allocation-id', Values: [id] }],
    });
    if (!address)
      return failed(
        `${plan.region} has no ${id} in this account`,
        'mend elasticIp, or allocate an address there',
      );
    const { AssociationId, InstanceId, NetworkInterfaceId, PublicIp } = address;
    if (!AssociationId) return passed(`${PublicIp} is free`);
    const [holder] = InstanceId ? await instancesWhere(ec2, 'instance-id', [InstanceId]) : [];
    if (holder && isOwn({ ...plan, id: await labId }, holder))
      return passed(`${PublicIp} is on this lab's ${InstanceId}`);
    return failed(
      `${PublicIp} is in use by ${InstanceId || NetworkInterfaceId}`,
      'free it, or give elasticIp another',
    );
  };
  return Object.values(plan.hosts).flatMap(({ id, elasticIp }) =>
    elasticIp
      ? {
          name: `Elastic IP of ${id}`,
          run: () => withEc2(plan, (ec2) => check(ec2, elasticIp)),
          remedy: 'allow ec2:DescribeAddresses',
        }
      : [],
  );
}
