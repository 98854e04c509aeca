import { AWS_ENDPOINT } from '../addresses';

/** hoplab masks the secret key wherever it occurs in its output, so it is no word that a path would hold. */
export const CREDENTIALS = { accessKeyId: 'sandbox', secretAccessKey: 'not-a-real-key' };
/** The sandbox's own, whose calls are not recorded. */
export const OWN_CREDENTIALS = { ...CREDENTIALS, accessKeyId: 'sandbox-itself' };
export const DEFAULT_REGION = 'us-east-1';

export const CLIENT_SETTINGS = {
  endpoint: AWS_ENDPOINT,
  region: DEFAULT_REGION,
  credentials: OWN_CREDENTIALS,
  requestHandler: { connectionTimeout: 5_000, requestTimeout: 30_000, throwOnRequestTimeout: true },
};
