import { AwsProvider } from '@cdktf/provider-aws/lib/provider';
import { TerraformOutput } from 'cdktf';
import type { Construct } from 'constructs';
import { awsProviderConfig } from '../constructs/aws-provider';
import type { LabHosts } from '../constructs/lab-hosts';
import { LabInfrastructure } from '../constructs/lab-infrastructure';
import type { LabManifest } from '../constructs/lab-manifest';
import type { PrivateDns } from '../constructs/private-dns';
import type { PrivateVpc } from '../constructs/private-vpc';
import type { WithPlan } from '../constructs/props';
import type { SecurityGroups } from '../constructs/security-groups';
import { BaseStack } from './base-stack';

export type LabStackProps = WithPlan;

/** `<env>_lab`: everything in AWS. */
export class LabStack extends BaseStack {
  readonly network: PrivateVpc;
  readonly firewall: SecurityGroups;
  readonly hosts: LabHosts;
  readonly dns: PrivateDns;
  readonly manifest: LabManifest;

  constructor(scope: Construct, { plan }: LabStackProps) {
    super(scope, plan, 'lab');
    const { stateCheck, network, firewall, hosts, dns, manifest } = new LabInfrastructure(this, 'hoplab', {
      plan,
    });
    new AwsProvider(this, 'aws', awsProviderConfig(plan, stateCheck));
    this.network = network;
    this.firewall = firewall;
    this.hosts = hosts;
    this.dns = dns;
    this.manifest = manifest;

    new TerraformOutput(this, 'vpc_id', { description: "The lab's VPC", value: network.vpc.id });
    new TerraformOutput(this, 'public_addresses', {
      description: 'Of the shared hosts and each first hop',
      value: manifest.entryAddresses(),
    });
  }
}
