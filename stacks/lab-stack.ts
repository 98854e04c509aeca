import { AwsProvider } from '@cdktf/provider-aws/lib/provider';
import { ExternalProvider } from '@cdktf/provider-external/lib/provider';
import { RandomProvider } from '@cdktf/provider-random/lib/provider';
import { TlsProvider } from '@cdktf/provider-tls/lib/provider';
import { TerraformOutput } from 'cdktf';
import type { Construct } from 'constructs';
import { Enrolment } from '../constructs/enrolment';
import { addressOf, expr, idList } from '../constructs/hcl';
import { HostSetup } from '../constructs/host-setup';
import { LabHosts } from '../constructs/lab-hosts';
import { LabManifest } from '../constructs/lab-manifest';
import { LabSecrets } from '../constructs/lab-secrets';
import { PrivateDns } from '../constructs/private-dns';
import { PrivateVpc } from '../constructs/private-vpc';
import { SecurityGroups } from '../constructs/security-groups';
import { Verification } from '../constructs/verification';
import { LAB_TAG, stackName } from '../lib/plan/names';
import type { Plan } from '../lib/plan/types';
import { BaseStack } from './base-stack';

export interface LabStackProps {
  readonly plan: Plan;
}

/** `<env>_lab`: everything in AWS. */
export class LabStack extends BaseStack {
  constructor(scope: Construct, { plan }: LabStackProps) {
    super(scope, stackName(plan.lab, 'lab'));
    new AwsProvider(this, 'aws', {
      region: plan.region,
      defaultTags: [{ tags: { ...plan.tags, [LAB_TAG]: plan.lab } }],
    });
    new ExternalProvider(this, 'external');
    new TlsProvider(this, 'tls');
    new RandomProvider(this, 'random');

    const network = new PrivateVpc(this, 'network', { plan });
    const firewall = new SecurityGroups(this, 'firewall', { plan, network });
    const secrets = new LabSecrets(this, 'secrets', { plan });
    const hosts = new LabHosts(this, 'hosts', { plan, network, firewall, secrets });
    const dns = new PrivateDns(this, 'dns', { plan, network, hosts });
    const manifest = new LabManifest(this, 'manifest', { plan, network, firewall, hosts, secrets });
    const setup = new HostSetup(this, 'setup', { plan, manifest, dependsOn: network.routing });
    const dependsOn = [dns.records, ...setup.steps.map((step) => step.resource)];
    const enrolment = new Enrolment(this, 'enrolment', { plan, manifest, secrets, dependsOn });
    new Verification(this, 'verification', {
      plan,
      manifest,
      after: [...setup.steps, enrolment.step],
      dependsOn,
    });

    const entries = Object.values(plan.hosts)
      .filter(({ via }) => via === undefined)
      .map(({ id }) => id);
    new TerraformOutput(this, 'vpc_id', { description: "The lab's VPC", value: network.vpc.id });
    new TerraformOutput(this, 'public_addresses', {
      description: 'Of the proxy, the mirror and each public hop',
      value: expr(`{ for id in ${idList(entries)} : id => ${addressOf(hosts.instances)}[id].public_ip }`),
    });
  }
}
