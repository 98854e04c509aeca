import { AwsProvider } from '@cdktf/provider-aws/lib/provider';
import { Token } from 'cdktf';
import type { Construct } from 'constructs';
import type { Plan } from '../lib/model/plan/types';
import { SESSION_NAME } from '../lib/model/stored/aws-access';
import { expr, literal } from './hcl';
import type { StateCheck } from './state-check';
import { labTags } from './tags';

const INSTALLER_TAGS = ['kubernetes.io/cluster/*', 'sigs.k8s.io/cluster-api-provider-aws/*'];

export function addAwsProvider(scope: Construct, plan: Plan, check: StateCheck): AwsProvider {
  const ignored = literal([...plan.ignoreTags, ...(plan.openshift ? INSTALLER_TAGS : [])]);
  const keys = ignored.filter((key) => !key.endsWith('*'));
  const keyPrefixes = ignored.filter((key) => key.endsWith('*')).map((key) => key.slice(0, -1));
  return new AwsProvider(scope, 'aws', {
    region: plan.region,
    allowedAccountIds: plan.account
      ? [plan.account]
      : Token.asList(Token.asAny(expr(`compact([${check.result('account')}])`))),
    assumeRole: plan.role ? [{ roleArn: plan.role, sessionName: SESSION_NAME }] : undefined,
    defaultTags: [{ tags: labTags(plan, check.labId) }],
    ignoreTags: ignored.length > 0 ? [{ keys, keyPrefixes }] : undefined,
  });
}
