import { EC2 } from '@aws-sdk/client-ec2';
import { useAws } from '../lib/operations/sweep/support';
import { clientOf, setAccount } from '../support/aws-api';
import { project, refusal, succeeds, TIMEOUT_MS } from './terraform-project';

useAws();
afterEach(() => setAccount({ vcpus: 2048 }));
const vpcs = async () => (await clientOf(EC2).describeVpcs({})).Vpcs.length;
const withNode = (web1) => ({ tenants: { org1: { slot: 1, jumphosts: 2, nodes: { web1 } } } });

test.each(['terraform', 'tofu'])(
  '%s: a lab that the account cannot take is refused before anything is made, and can still be destroyed',
  async (binary) => {
    const [lab, before] = [project(binary), await vpcs()];
    lab.synth(withNode({ image: 'ami-0e190000000000001' }), { init: true });
    await setAccount({ vcpus: 5 });
    const refused = lab.terraform(['apply', '-auto-approve']);
    for (const text of [
      'the lab takes 8 and others take 0, of 5',
      'aws service-quotas request-service-quota-increase --region us-east-1 --service-code ec2 --quota-code L-1216C47A --desired-value 8',
      'org1/web1 has a disk of 8 GB',
    ])
      expect(refused).toEqual(refusal(text));
    expect(refused.output.match(/The account cannot take/g)).toHaveLength(1);
    expect(await vpcs()).toBe(before);

    await setAccount({ vcpus: 8 });
    lab.synth(withNode({ image: 'ami-0e190000000000001', diskGb: 10 }));
    succeeds(lab.deploy());
    expect(await vpcs()).toBe(before + 1);

    await setAccount({ vcpus: 0 });
    succeeds(lab.destroy());
    expect(await vpcs()).toBe(before);
  },
  TIMEOUT_MS,
);
