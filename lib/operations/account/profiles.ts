import type { IAM } from '@aws-sdk/client-iam';
import { except, withAws } from '../../clients/aws/client';
import { failed, passed, type Verdict } from '../../lab/findings';
import type { Check } from '../../lab/findings/readiness';
import type { Demands } from '../../model/plan/demands';
import type { Plan } from '../../model/plan/types';

/** One check for each instance profile that a node is about to get. The provider would try a missing one for minutes. */
export function profileChecks(demands: Demands, deployed?: Plan): Check[] {
  return Object.entries(demands.profiles)
    .filter(([name, ids]) => ids.some((id) => deployed?.hosts[id]?.instanceProfile !== name))
    .map(([name, [id = '']]) => ({
      name: `instance profile ${name}`,
      run: () => withAws('iam', demands, (iam) => checkProfile(iam, name, id)),
      remedy: 'allow iam:GetInstanceProfile',
    }));
}

async function checkProfile(iam: IAM, name: string, host: string): Promise<Verdict> {
  const found = await iam
    .getInstanceProfile({ InstanceProfileName: name })
    .catch(except('NoSuchEntityException'));
  if (!found)
    return failed(
      `${host} names it, and the account has no such profile`,
      'create it, or name one that "aws iam list-instance-profiles" shows. A role alone is not a profile',
    );
  const [role] = found.InstanceProfile?.Roles ?? [];
  if (!role)
    return failed(`it holds no role, so ${host} would get no credentials`, 'add a role to the profile');
  if (role.RoleName === name) return passed();
  return passed(
    `its role has another name, so the printed policy needs ${role.Arn} in the statement PassProfileRoles`,
  );
}
