import { HoplabError, messageOf } from '../../../base/errors';
import type { AwxTenant } from '../../../clients/awx/types';
import { httpsSender } from '../../../clients/http/send';

const TIMEOUT_MS = 5000;

/**
 * AWX trusts the cluster's API only by the CA in its credential, and finds a wrong one only when a job starts.
 * An API that does not answer proves nothing, since AWX may have another way to it. No token is sent.
 */
export async function checkClusterCa({ url, ca }: AwxTenant['cluster'], proxy = ''): Promise<void> {
  // Like receptor, this takes a CA that is no root.
  const send = httpsSender({ tls: { ca, allowPartialTrustChain: true }, proxy }, TIMEOUT_MS);
  try {
    await send(`${url.replace(/\/+$/, '')}/version`, { method: 'GET' });
  } catch (error) {
    if (!/CERT|SIGNATURE/.test((error as NodeJS.ErrnoException).code ?? '')) return;
    throw new HoplabError(
      `AWX would not trust the cluster's API at ${url}, so every job would fail: ${messageOf(error)}\n` +
        "  Remedy: give the CA that signed the API's certificate as awx.clusterCa, or another address as awx.clusterUrl",
    );
  }
}
