import { AWS_ENDPOINT } from '../addresses';

export const CREDENTIALS = { accessKeyId: 'sandbox', secretAccessKey: 'sandbox' };
export const DEFAULT_REGION = 'us-east-1';

export const CLIENT_SETTINGS = {
  endpoint: AWS_ENDPOINT,
  region: DEFAULT_REGION,
  credentials: CREDENTIALS,
  requestHandler: { connectionTimeout: 5_000, requestTimeout: 30_000, throwOnRequestTimeout: true },
};
