import type { EC2, IpPermission } from '@aws-sdk/client-ec2';
import { except } from '../../clients/aws/client';
import { SSH_PORT } from '../../model/plan/ports';

/** The rule that admits one runner to SSH, in a lab's `runners` group. Each method is safe to repeat. */
export class RunnerRule {
  constructor(
    private readonly ec2: EC2,
    private readonly groupId: string,
    readonly range: string,
  ) {}

  /** It looks first, since a failing call trips the usual alarms on changes to groups. */
  async add(): Promise<void> {
    if ((await this.admitted()).includes(this.range)) return;
    await this.ec2
      .authorizeSecurityGroupIngress({ GroupId: this.groupId, IpPermissions: [sshFrom(this.range)] })
      .catch(except('InvalidPermission.Duplicate', 'InvalidGroup.NotFound'));
  }

  async remove(range = this.range): Promise<void> {
    await this.ec2
      .revokeSecurityGroupIngress({ GroupId: this.groupId, IpPermissions: [sshFrom(range)] })
      .catch(except('InvalidPermission.NotFound', 'InvalidGroup.NotFound'));
  }

  /** They are those of killed runs. A run that is still alive puts its own back. */
  async removeOthers(): Promise<void> {
    const others = (await this.admitted()).filter((range) => range !== this.range);
    await Promise.all(others.map((range) => this.remove(range)));
  }

  private async admitted(): Promise<string[]> {
    const { SecurityGroups: [group] = [] } = await this.ec2.describeSecurityGroups({
      Filters: [{ Name: 'group-id', Values: [this.groupId] }],
    });
    return (group?.IpPermissions ?? [])
      .filter(({ FromPort, ToPort }) => FromPort === SSH_PORT && ToPort === SSH_PORT)
      .flatMap(({ IpRanges = [], Ipv6Ranges = [] }) => [
        ...IpRanges.flatMap(({ CidrIp }) => CidrIp ?? []),
        ...Ipv6Ranges.flatMap(({ CidrIpv6 }) => CidrIpv6 ?? []),
      ]);
  }

  close(): void {
    this.ec2.destroy();
  }
}

function sshFrom(range: string): IpPermission {
  const Description = 'a run of hoplab, while it lasts';
  const source = range.includes(':')
    ? { Ipv6Ranges: [{ CidrIpv6: range, Description }] }
    : { IpRanges: [{ CidrIp: range, Description }] };
  return { IpProtocol: 'tcp', FromPort: SSH_PORT, ToPort: SSH_PORT, ...source };
}
