import { stackName } from '../../model/plan/names';
import type { StateBucket } from '../../model/settings/types';
import { actionsOf, type Grant, type PolicySubject } from './statement';

const arnOf = ({ bucket }: StateBucket): string => `arn:aws:s3:::${bucket}`;

/** The lab's own states, their locks and its id. */
export function stateGrants({ lab, state, everyInstance }: PolicySubject): Grant[] {
  if (!state) return [];
  const keys = everyInstance
    ? [`${lab}_*`]
    : [`${stackName(lab, 'lab')}.*`, `${stackName(lab, 'cluster')}.*`];
  return [
    { sid: 'ListState', actions: ['s3:ListBucket'], resources: [arnOf(state)] },
    {
      sid: 'State',
      actions: actionsOf('s3', 'DeleteObject GetObject PutObject'),
      resources: keys.map((key) => `${arnOf(state)}/${state.prefix}/${key}`),
    },
  ];
}

/** For `hoplab state prepare`. Whoever may set the bucket's policy can read every lab's keys. */
export function bucketGrants(state: StateBucket): Grant[] {
  const actions = actionsOf(
    's3',
    `CreateBucket GetBucketPolicy GetBucketPublicAccessBlock GetBucketTagging GetBucketVersioning
    GetLifecycleConfiguration ListBucket PutBucketPolicy PutBucketPublicAccessBlock PutBucketTagging
    PutBucketVersioning PutEncryptionConfiguration PutLifecycleConfiguration`,
  );
  return [{ sid: 'PrepareTheBucket', actions, resources: [arnOf(state)] }];
}
