import type { SshFailure } from '../../clients/ssh/errors';
import { PLUGIN } from '../../clients/ssh/ssm/plugin';

/** For the failures that lie with Session Manager, or on the way to it. */
export function sessionRemedy(failure: SshFailure): string | undefined {
  switch (failure) {
    case 'no plugin':
      return `install the latest ${PLUGIN}: https://docs.aws.amazon.com/systems-manager/latest/userguide/session-manager-working-with-install-plugin.html`;
    case 'no session':
      return "use AWS credentials of the lab's account that allow ssm:StartSession on the instance and on the document AWS-StartSSHSession";
    case 'no agent':
      return "check that the instance runs, that its image has the SSM agent, and that your AWS credentials are for the lab's account";
    case 'timeout':
    case 'unreachable':
    case 'unknown name':
      return "check that this machine reaches the region's ssm and ssmmessages endpoints on port 443, and that the instance runs";
    default:
      return undefined;
  }
}
