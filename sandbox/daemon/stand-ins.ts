/** These run in the daemon itself, so their status never changes. */
import { AWX_ADDRESS, AWX_HOST, OCTOPUS_ADDRESS, OCTOPUS_HOST } from '../addresses';
import { startAwx } from '../awx/server';
import { startOctopus } from '../octopus/server';
import type { ServiceStatus } from '../state';
import { issueTls } from './certificates';

export async function startAwxStandIn(): Promise<ServiceStatus> {
  await startAwx({ address: AWX_ADDRESS, port: 443, tls: await issueTls('awx', [AWX_HOST]) });
  return { name: 'awx (stand-in)', endpoint: `https://${AWX_HOST}`, running: true, ready: true };
}

export async function startOctopusStandIn(): Promise<ServiceStatus> {
  const tls = await issueTls('octopus', [OCTOPUS_HOST]);
  await startOctopus({ address: OCTOPUS_ADDRESS, apiPort: 443, pollingPort: 10943, tls });
  return { name: 'octopus (stand-in)', endpoint: `https://${OCTOPUS_HOST}`, running: true, ready: true };
}
