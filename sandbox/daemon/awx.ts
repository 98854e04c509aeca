import { readFileSync } from 'node:fs';
import { AWX_ADDRESS, AWX_HOST } from '../addresses';
import { startAwx } from '../awx/server';
import type { ServiceStatus } from '../state';
import { issueCertificate } from './certificates';

/** The stand-in runs in the daemon itself, so its status never changes. */
export async function startAwxStandIn(): Promise<ServiceStatus> {
  const pair = await issueCertificate('awx', [AWX_HOST]);
  const tls = { key: readFileSync(pair.key, 'utf8'), cert: readFileSync(pair.cert, 'utf8') };
  await startAwx({ address: AWX_ADDRESS, port: 443, tls });
  return { name: 'awx (stand-in)', endpoint: `https://${AWX_HOST}`, running: true, ready: true };
}
