import { readFileSync } from 'node:fs';
import { OCTOPUS_ADDRESS, OCTOPUS_HOST } from '../addresses';
import { startOctopus } from '../octopus/server';
import type { ServiceStatus } from '../state';
import { issueCertificate } from './certificates';

/** The stand-in runs in the daemon itself, so its status never changes. */
export async function startOctopusStandIn(): Promise<ServiceStatus> {
  const pair = await issueCertificate('octopus', [OCTOPUS_HOST]);
  const tls = { key: readFileSync(pair.key, 'utf8'), cert: readFileSync(pair.cert, 'utf8') };
  await startOctopus({ address: OCTOPUS_ADDRESS, apiPort: 443, pollingPort: 10943, tls });
  return { name: 'octopus (stand-in)', endpoint: `https://${OCTOPUS_HOST}`, running: true, ready: true };
}
