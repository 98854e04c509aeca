import { labFromState } from '../../lib/lab/state/lab';
import { client, useAws } from '../lib/operations/sweep/support';
import { project, succeeds, TIMEOUT_MS } from './terraform-project';

useAws();
// All but the steps, which need hosts that boot.
const TARGETS = ['terraform_data.manifest', 'aws_eip_association.elastic_ips'].map(
  (block) => `-target=${block}`,
);

test(
  'admitRunner and an Elastic IP are taken off a lab, and its manifest has the new address',
  async () => {
    const [lab, { AllocationId, PublicIp }] = [project('terraform'), await client().allocateAddress({})];
    const base = { tenants: {}, dns: { firewall: false } };
    const proxy = () => labFromState(JSON.parse(lab.state())).manifest.instances.proxy;
    lab.synth({ ...base, admitRunner: true, proxy: { elasticIp: AllocationId } }, { init: true });
    succeeds(lab.terraform(['apply', '-auto-approve', ...TARGETS]));
    const before = proxy();
    expect(before.publicAddress).toBe(PublicIp);

    lab.synth(base);
    succeeds(lab.terraform(['apply', '-auto-approve', ...TARGETS]));
    const [{ Instances }] = (await client().describeInstances({ InstanceIds: [before.id] })).Reservations;
    expect(Instances[0].SecurityGroups).toHaveLength(1);
    expect(proxy()).toEqual({ ...before, publicAddress: Instances[0].PublicIpAddress });
    expect(proxy().publicAddress).not.toBe(PublicIp);
    succeeds(lab.terraform(['plan', '-detailed-exitcode', ...TARGETS]));
  },
  TIMEOUT_MS,
);
