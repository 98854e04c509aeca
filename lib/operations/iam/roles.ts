/** The role that `entry: ssm` makes. Whoever may write a role's policy and pass it on has all that its boundary allows. */
import { SESSION_ROLE } from '../../model/stored/resource-names';
import { actionsOf, type Grant, labNames, type PolicySubject, RESOURCE_TAG } from './statement';

export const BOUNDARY_GRANTS: readonly Grant[] = [{ sid: 'SessionAgent', actions: SESSION_ROLE.actions }];

export function roleGrants(subject: PolicySubject): Grant[] {
  const { account = '*', permissionsBoundary } = subject;
  const { path, namePrefix } = SESSION_ROLE;
  const arns = (kinds: string[], paths = [path]): string[] =>
    kinds.flatMap((kind) => paths.map((each) => `arn:aws:iam::${account}:${kind}${each}${namePrefix}*`));
  const both = ['role', 'instance-profile'];
  const notAnotherLabs = { StringLikeIfExists: { [RESOURCE_TAG]: labNames(subject) } };
  return [
    {
      sid: 'Read',
      actions: actionsOf(
        'iam',
        'GetInstanceProfile GetRole GetRolePolicy ListAttachedRolePolicies ListInstanceProfilesForRole ListRolePolicies',
      ),
      // IAM looks for a deleted one under no path.
      resources: arns(both, [path, '/']),
    },
    {
      sid: 'OnlyWithTheBoundary',
      actions: actionsOf('iam', 'CreateRole PutRolePermissionsBoundary PutRolePolicy'),
      resources: arns(['role']),
      condition: {
        ...(permissionsBoundary && { StringEquals: { 'iam:PermissionsBoundary': permissionsBoundary } }),
        ...notAnotherLabs,
      },
    },
    {
      sid: 'ChangeAndDelete',
      actions: actionsOf(
        'iam',
        `AddRoleToInstanceProfile CreateInstanceProfile DeleteInstanceProfile DeleteRole DeleteRolePolicy
        DetachRolePolicy RemoveRoleFromInstanceProfile TagInstanceProfile TagRole UntagInstanceProfile UntagRole`,
      ),
      resources: arns(both),
      condition: notAnotherLabs,
    },
    {
      sid: 'PassToInstances',
      actions: ['iam:PassRole'],
      resources: arns(['role']),
      condition: { StringEquals: { 'iam:PassedToService': 'ec2.amazonaws.com' } },
    },
  ];
}
