import { once } from 'node:events';
import { request } from 'node:https';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { HoplabError, messageOf } from '../../../base/errors';
import type { AwxTenant } from '../../../clients/awx/types';

const TIMEOUT_MS = 5000;

/**
 * AWX trusts the cluster's API only by the CA in its credential, and finds a wrong one only when a job starts.
 * An API that does not answer proves nothing, since AWX may have another way to it. No token is sent.
 */
export async function checkClusterCa({ url, ca }: AwxTenant['cluster'], proxy?: string): Promise<void> {
  if (!url.startsWith('https://')) return;
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  // Like receptor, this takes a CA that is no root.
  const trust = { ca, allowPartialTrustChain: true };
  const agent = proxy ? new HttpsProxyAgent(proxy, { signal }) : false;
  const call = request(`${url.replace(/\/+$/, '')}/version`, { ...trust, agent, signal });
  try {
    await once(call.end(), 'response');
  } catch (error) {
    if (!/CERT|SIGNATURE/.test((error as NodeJS.ErrnoException).code ?? '')) return;
    throw new HoplabError(
      `AWX would not trust the cluster's API at ${url}, so every job would fail: ${messageOf(error)}\n` +
        "  Remedy: give the CA that signed the API's certificate as awx.clusterCa, or another address as awx.clusterUrl",
    );
  } finally {
    call.on('error', () => undefined).destroy();
  }
}
