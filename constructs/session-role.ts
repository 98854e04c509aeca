import { IamInstanceProfile } from '@cdktf/provider-aws/lib/iam-instance-profile';
import { IamRole } from '@cdktf/provider-aws/lib/iam-role';
import { IamRolePolicy } from '@cdktf/provider-aws/lib/iam-role-policy';
import { Construct } from 'constructs';
import { REGION_TAG, SESSION_ROLE } from '../lib/model/stored/resource-names';
import { addBlock } from './hcl';
import type { WithPlan } from './props';
import { tagsOf } from './tags';

export type SessionRoleProps = WithPlan;

/** Lets a host's agent take sessions, and nothing else. */
export class SessionRole extends Construct {
  readonly profile: IamInstanceProfile;

  constructor(scope: Construct, id: string, { plan }: SessionRoleProps) {
    super(scope, id);
    const allow = (statement: object): string =>
      JSON.stringify({ Version: '2012-10-17', Statement: [{ Effect: 'Allow', ...statement }] });
    const naming = {
      namePrefix: SESSION_ROLE.namePrefix,
      path: SESSION_ROLE.path,
      tags: { ...tagsOf(plan, { id: 'ssm' }), [REGION_TAG]: plan.region },
    };
    const role = addBlock(IamRole, this, 'session_role', {
      ...naming,
      permissionsBoundary: plan.permissionsBoundary,
      // Some organizations attach a policy to every role of an instance.
      forceDetachPolicies: true,
      assumeRolePolicy: allow({ Action: 'sts:AssumeRole', Principal: { Service: 'ec2.amazonaws.com' } }),
    });
    const policy = addBlock(IamRolePolicy, this, 'session_policy', {
      name: SESSION_ROLE.policyName,
      role: role.name,
      policy: allow({ Action: SESSION_ROLE.actions, Resource: '*' }),
    });
    this.profile = addBlock(IamInstanceProfile, this, 'session_profile', {
      ...naming,
      role: role.name,
      dependsOn: [policy],
    });
  }
}
