/** How hoplab reaches an AWX that runs in the lab's own OpenShift. */
import { Awx } from '../../clients/awx/api';
import type { Server } from '../../model/enrolment/types';
import { INSTALLER } from '../../model/plan/names';
import { endpointOf } from '../../model/plan/services';
import type { AwxAccess } from '../../model/stored/hook-inputs';
import { readLab } from '../state/lab';
import { withChain } from './admission';
import { dialThrough } from './dial';

export function awxServer({ url, inLab }: AwxAccess): Server {
  return { ...endpointOf(url), ...(inLab !== undefined && { via: INSTALLER }) };
}

export async function withAwx<T>(access: AwxAccess, work: (awx: Awx) => T | Promise<T>): Promise<T> {
  if (access.inLab === undefined) return work(await Awx.open(access));
  return withChain(await readLab(access.inLab), async (chain) =>
    work(await Awx.open(access, dialThrough(chain, awxServer(access)))),
  );
}
