import { AwsProvider } from '@cdktf/provider-aws/lib/provider';
import { SecurityGroup } from '@cdktf/provider-aws/lib/security-group';
import { App, TerraformOutput, TerraformStack } from 'cdktf';
import { defineLab, Lab } from 'hoplab';

const settings = defineLab('demo', {
  region: 'us-east-1',
  allowFrom: ['198.51.100.7'],
  tenants: { shop: { slot: 1, nodes: { web1: {} } } },
});

const app = new App();
const stack = new TerraformStack(app, 'platform');
new AwsProvider(stack, 'aws', { region: 'us-east-1', defaultTags: [{ tags: { team: 'platform' } }] });

const lab = new Lab(stack, 'lab', { settings });
const web = lab.node('shop/web1');

new SecurityGroup(stack, 'database', {
  name: 'demo-database',
  vpcId: lab.vpcId,
  ingress: [{ protocol: 'tcp', fromPort: 5432, toPort: 5432, cidrBlocks: [`${web.privateIp}/32`] }],
});
new TerraformOutput(stack, 'web_instance', { value: web.instanceId });

app.synth();
