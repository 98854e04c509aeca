import { InputError } from '../../base/errors';
import { type Credentials, withAws } from '../../clients/aws/client';
import { signIn } from '../../clients/aws/identity';
import { layoutOf } from '../../model/plan/layout';
import type { DeployedLab } from '../../model/stored/manifest';
import { openshiftOf } from './settings';

/** About what an install takes. Nothing renews credentials on the host. */
const INSTALL_MINUTES = 45;

/** From the default chain. In another account the lab's VPC would seem empty, so that is refused. */
export async function callerCredentials({
  manifest: { plan, accountId },
}: DeployedLab): Promise<Credentials> {
  await signIn(plan, accountId);
  return withAws('sts', plan, (sts) => sts.config.credentials());
}

/** Says now what the installer would say after the copy, or the cluster after half an hour. */
export function checkCredentialsMode(
  lab: DeployedLab,
  credentials: Credentials,
  hasManifests: boolean,
): void {
  const { credentialsMode: mode = 'Mint' } = openshiftOf(lab);
  const manual = 'set openshift.credentialsMode to manual, deploy, and give --manifests';
  if (mode !== 'Manual' && credentials.sessionToken) {
    throw new InputError(
      'Your AWS credentials are temporary, and the installer hands only a lasting key to a cluster. ' +
        `Use an IAM user's key, or ${manual}.`,
    );
  }
  if (mode === 'Mint' && !layoutOf(lab.manifest.plan).hasInternet) {
    throw new InputError(`A disconnected cluster cannot reach IAM to make its own users: ${manual}.`);
  }
  if (mode === 'Manual' && !hasManifests) {
    throw new InputError(
      "With credentialsMode manual, the cluster's operators get their credentials from manifests. " +
        'Make them with `ccoctl aws create-all`, and give its output folder as --manifests.',
    );
  }
  const minutes = Math.floor(((credentials.expiration?.getTime() ?? Infinity) - Date.now()) / 60_000);
  if (minutes < INSTALL_MINUTES) {
    throw new InputError(
      `Your AWS credentials end in ${minutes} minutes, and an install needs about ${INSTALL_MINUTES}. Sign in again.`,
    );
  }
}
