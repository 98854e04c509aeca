import type { BucketLocationConstraint, S3 } from '@aws-sdk/client-s3';
import pRetry from 'p-retry';
import { HoplabError } from '../../base/errors';
import { when } from '../../base/records';
import { partitionOf } from '../../model/plan/partition';
import type { Bucket } from '../../model/stored/state-place';
import { withS3 } from './bucket';

const OWN_TAG = { Key: 'hoplab:purpose', Value: 'state' };
/** Earlier versions hold the keys of earlier labs. */
const DAYS_KEPT = 30;

/** Makes the bucket, or restores the settings of one that hoplab made. Any other is only looked at. Returns what to tell the user. */
export function prepareBucket(bucket: Bucket, account: string): Promise<string[]> {
  const Bucket = bucket.bucket;
  return withS3(bucket, async (s3) => {
    if (await exists(s3, Bucket, account)) {
      const tags = await orNothing(s3.getBucketTagging({ Bucket }));
      if (!tags?.TagSet?.some(({ Key }) => Key === OWN_TAG.Key))
        return [`${Bucket} is not hoplab's, and was left as it is.`, ...(await weaknesses(s3, Bucket))];
      await secure(s3, bucket);
    } else {
      await create(s3, bucket);
    }
    return [
      `${Bucket} is ready: private, encrypted, TLS only, and with earlier versions kept for ${DAYS_KEPT} days.`,
    ];
  });
}

async function exists(s3: S3, Bucket: string, ExpectedBucketOwner: string): Promise<boolean> {
  try {
    return Boolean(await orNothing(s3.headBucket({ Bucket, ExpectedBucketOwner })));
  } catch (error) {
    if (statusOf(error) !== 403) throw error;
    throw new HoplabError(
      `S3 refuses to show the bucket ${Bucket}. It may be another account's, since all accounts share one set of names.\n` +
        `Choose another name. If it is in ${ExpectedBucketOwner}, get what "hoplab doctor <env> --policy bucket" prints.`,
    );
  }
}

async function create(s3: S3, bucket: Bucket): Promise<void> {
  const { bucket: Bucket, region } = bucket;
  const LocationConstraint = region as BucketLocationConstraint;
  // S3 refuses to be told of its first region.
  await s3.createBucket({
    Bucket,
    ...(region !== 'us-east-1' && { CreateBucketConfiguration: { LocationConstraint } }),
  });
  const setUp = async (): Promise<void> => {
    await s3.putBucketTagging({ Bucket, Tagging: { TagSet: [OWN_TAG] } });
    await secure(s3, bucket);
  };
  // For some seconds, any call may fail to find a new bucket.
  await pRetry(setUp, { retries: 5, shouldRetry: ({ error }) => statusOf(error) === 404 });
}

async function secure(s3: S3, { bucket: Bucket, region, kmsKey }: Bucket): Promise<void> {
  await s3.putPublicAccessBlock({
    Bucket,
    PublicAccessBlockConfiguration: {
      BlockPublicAcls: true,
      IgnorePublicAcls: true,
      BlockPublicPolicy: true,
      RestrictPublicBuckets: true,
    },
  });
  await s3.putBucketVersioning({ Bucket, VersioningConfiguration: { Status: 'Enabled' } });
  await s3.putBucketEncryption({
    Bucket,
    ServerSideEncryptionConfiguration: {
      Rules: [
        {
          ApplyServerSideEncryptionByDefault: kmsKey
            ? { SSEAlgorithm: 'aws:kms', KMSMasterKeyID: kmsKey }
            : { SSEAlgorithm: 'AES256' },
        },
      ],
    },
  });
  // The user may have added to these two since.
  if (!(await orNothing(s3.getBucketLifecycleConfiguration({ Bucket })))) {
    const expiry = {
      NoncurrentVersionExpiration: { NoncurrentDays: DAYS_KEPT },
      Expiration: { ExpiredObjectDeleteMarker: true },
    };
    await s3.putBucketLifecycleConfiguration({
      Bucket,
      LifecycleConfiguration: {
        Rules: [{ ID: 'hoplab', Status: 'Enabled', Filter: { Prefix: '' }, ...expiry }],
      },
    });
  }
  if (await orNothing(s3.getBucketPolicy({ Bucket }))) return;
  const arn = `arn:${partitionOf(region)}:s3:::${Bucket}`;
  const Condition = { Bool: { 'aws:SecureTransport': 'false' } };
  const Statement = [
    {
      Sid: 'TlsOnly',
      Effect: 'Deny',
      Principal: '*',
      Action: 's3:*',
      Resource: [arn, `${arn}/*`],
      Condition,
    },
  ];
  await s3.putBucketPolicy({ Bucket, Policy: JSON.stringify({ Version: '2012-10-17', Statement }) });
}

async function weaknesses(s3: S3, Bucket: string): Promise<string[]> {
  const { Status } = await s3.getBucketVersioning({ Bucket });
  const block = (await orNothing(s3.getPublicAccessBlock({ Bucket })))?.PublicAccessBlockConfiguration;
  const isBlocked = block && Object.values(block).every(Boolean);
  return [
    ...when(Status !== 'Enabled', 'Warning: it keeps no versions, so a damaged state cannot be restored.'),
    ...when(!isBlocked, 'Warning: it does not block public access, and state holds private keys.'),
  ];
}

const statusOf = (error: unknown): number | undefined =>
  (error as { $metadata?: { httpStatusCode?: number } }).$metadata?.httpStatusCode;

/** S3 answers 404 for a setting that was never made. */
async function orNothing<T>(call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (statusOf(error) === 404) return undefined;
    throw error;
  }
}
