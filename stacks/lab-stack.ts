import { ExternalProvider } from '@cdktf/provider-external/lib/provider';
import { RandomProvider } from '@cdktf/provider-random/lib/provider';
import { TlsProvider } from '@cdktf/provider-tls/lib/provider';
import { TerraformOutput } from 'cdktf';
import type { Construct } from 'constructs';
import { addAwsProvider } from '../constructs/aws-provider';
import { BlockerCheck } from '../constructs/blocker-check';
import { CompanyLink } from '../constructs/company-link';
import { DestroyGuard } from '../constructs/destroy-guard';
import { DnsFirewall } from '../constructs/dns-firewall';
import { DnsForwarding } from '../constructs/dns-forwarding';
import { Enrolment } from '../constructs/enrolment';
import { HostSetup } from '../constructs/host-setup';
import { InterfaceEndpoints } from '../constructs/interface-endpoints';
import { LabHosts } from '../constructs/lab-hosts';
import { LabManifest } from '../constructs/lab-manifest';
import { LabSecrets } from '../constructs/lab-secrets';
import { OutsideServerChecks } from '../constructs/outside-server-checks';
import { Preflight } from '../constructs/preflight';
import { PrivateDns } from '../constructs/private-dns';
import { PrivateLink } from '../constructs/private-link';
import { PrivateVpc } from '../constructs/private-vpc';
import { Routing } from '../constructs/routing';
import { S3Endpoints } from '../constructs/s3-endpoints';
import { SecurityGroups } from '../constructs/security-groups';
import { UnmanagedSubnets } from '../constructs/unmanaged-subnets';
import { Verification } from '../constructs/verification';
import type { Plan } from '../lib/model/plan/types';
import { BaseStack } from './base-stack';

export interface LabStackProps {
  readonly plan: Plan;
}

/** `<env>_lab`: everything in AWS. */
export class LabStack extends BaseStack {
  readonly network: PrivateVpc;
  readonly firewall: SecurityGroups;
  readonly hosts: LabHosts;
  readonly dns: PrivateDns;
  readonly manifest: LabManifest;

  constructor(scope: Construct, { plan }: LabStackProps) {
    super(scope, plan, 'lab');
    addAwsProvider(this, plan, this.stateCheck);
    new ExternalProvider(this, 'external');
    new TlsProvider(this, 'tls');
    new RandomProvider(this, 'random');

    const network = new PrivateVpc(this, 'network', { plan });
    const routing = new Routing(this, 'routing', { plan, network });
    const s3 = new S3Endpoints(this, 's3', { plan, network, routing });
    const firewall = new SecurityGroups(this, 'firewall', { plan, network, s3 });
    const endpoints = new InterfaceEndpoints(this, 'endpoints', { plan, network, firewall });
    const secrets = new LabSecrets(this, 'secrets', { plan });
    const hosts = new LabHosts(this, 'hosts', { plan, network, routing, firewall, endpoints, secrets });
    const dns = new PrivateDns(this, 'dns', { plan, network, hosts });
    const dnsFirewall = new DnsFirewall(this, 'names', { plan, network, before: [hosts.instances] });
    new OutsideServerChecks(this, 'servers', {
      plan,
      before: [network.vpc, hosts.instances, ...dnsFirewall.roots],
    });
    const ways = [
      routing,
      dnsFirewall,
      new PrivateLink(this, 'privatelink', { plan, network, firewall, hosts }),
      new CompanyLink(this, 'company', { plan, network, routing }),
      new DnsForwarding(this, 'forwarding', { plan, network, firewall }),
    ].flatMap(({ resources }) => resources);
    const tags = plan.openshift ? [new UnmanagedSubnets(this, 'unmanaged', { plan, network }).resource] : [];
    const manifest = new LabManifest(this, 'manifest', {
      plan,
      network,
      s3,
      firewall,
      dnsFirewall,
      endpoints,
      hosts,
      secrets,
    });
    const setup = new HostSetup(this, 'setup', { plan, manifest, secrets, dependsOn: ways });
    const dependsOn = [dns.records, ...setup.steps.map((step) => step.resource)];
    const enrolment = new Enrolment(this, 'enrolment', { plan, manifest, secrets, dependsOn });
    new Verification(this, 'verification', {
      plan,
      manifest,
      after: [...setup.steps, enrolment.step],
      dependsOn: [...dependsOn, ...tags],
    });
    new BlockerCheck(this, 'blockers', { plan, network });
    new Preflight(this, 'preflight', { plan, part: 'lab' });
    new DestroyGuard(this, 'guard', { plan, network });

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
