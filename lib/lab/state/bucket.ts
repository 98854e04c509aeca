import type { PutObjectCommandInput, S3 } from '@aws-sdk/client-s3';
import { HoplabError, messageOf } from '../../base/errors';
import { clientSettings } from '../../clients/aws/client';
import type { Bucket } from '../../model/stored/state-place';

export async function withS3<T>(bucket: Bucket, work: (s3: S3) => Promise<T>): Promise<T> {
  const settings = clientSettings(bucket);
  const s3 = new (await import('@aws-sdk/client-s3')).S3(settings);
  try {
    return await work(s3);
  } catch (error) {
    if (error instanceof HoplabError) throw error;
    const remedy =
      (error as Error).name === 'NoSuchBucket'
        ? 'Make it with: npx hoplab state prepare <env>'
        : `Check your AWS credentials, and that the bucket is in ${bucket.region}.`;
    throw new HoplabError(`Cannot use the state bucket ${bucket.bucket}: ${messageOf(error)}\n${remedy}`);
  } finally {
    s3.destroy();
  }
}

/** Encrypts the object as Terraform does the state, which a bucket's policy may demand. */
export function objectToPut({ bucket, kmsKey }: Bucket, Key: string, Body: string): PutObjectCommandInput {
  return {
    Bucket: bucket,
    Key,
    Body,
    ServerSideEncryption: kmsKey ? 'aws:kms' : 'AES256',
    SSEKMSKeyId: kmsKey,
  };
}

export const removeObject = (bucket: Bucket, Key: string): Promise<unknown> =>
  withS3(bucket, (s3) => s3.deleteObject({ Bucket: bucket.bucket, Key }));

/** Nothing if there is no such key. */
export function readObject(bucket: Bucket, Key: string): Promise<string | undefined> {
  return withS3(bucket, async (s3) => {
    try {
      const { Body } = await s3.getObject(
        { Bucket: bucket.bucket, Key },
        { abortSignal: AbortSignal.timeout(120_000) },
      );
      return await Body?.transformToString();
    } catch (error) {
      if ((error as Error).name === 'NoSuchKey') return undefined;
      throw error;
    }
  });
}
