import { messageOf } from '../../base/errors';
import { get } from '../../base/records';
import { Awx } from '../../clients/awx/api';
import { lacksOwnCluster } from '../../clients/kubernetes/kubeconfig';
import type { Chain } from '../../clients/ssh/chain';
import { SshError } from '../../clients/ssh/errors';
import { apiInLab, apiProxyUrl } from '../../lab/access/api-proxy';
import { awxServer } from '../../lab/access/awx-route';
import { dialThrough } from '../../lab/access/dial';
import { withOperatorChain } from '../../lab/access/routes';
import { passed, skipped, type Verdict } from '../../lab/findings';
import type { Check } from '../../lab/findings/readiness';
import { endpointsOf, serversOf } from '../../model/enrolment';
import type { Server } from '../../model/enrolment/types';
import { PROXY, qualifiedName } from '../../model/plan/names';
import type { AwxPlan, Plan } from '../../model/plan/types';
import { kubeconfigPaths } from '../../model/steps/kubeconfig-paths';
import type { DeployedLab } from '../../model/stored/manifest';
import { openServer } from '../enrol/servers';
import { clusterProbe } from './cluster';

/** Gives the deployed lab, or the reason why there is none. */
export type LabOrReason = Promise<DeployedLab | string>;

const REMEDY = "check its address and credentials in the lab's file, and that it admits this machine";

export function serverChecks(plan: Plan, lab: LabOrReason): Check[] {
  const throughLab = async (work: (chain: Chain, lab: DeployedLab) => Promise<Verdict>): Promise<Verdict> => {
    const found = await lab;
    if (typeof found === 'string') return skipped(`it is reached through the lab, and ${found}`);
    return withOperatorChain(found, (chain) => work(chain, found)).catch((error: unknown) => {
      // Admitting this machine would be a change.
      const isShutOut =
        plan.admitRunner && (error instanceof SshError || /^Cannot reach/.test(messageOf(error)));
      if (!isShutOut) throw error;
      return skipped(
        `it is reached through the lab, which may admit this machine only during a run\n${messageOf(error)}`,
      );
    });
  };
  const reach = (server: Server, call: (chain?: Chain) => Promise<unknown>): Promise<Verdict> => {
    const ask = (chain?: Chain): Promise<Verdict> =>
      call(chain).then(() => passed(`${server.host}:${server.port}`));
    return server.via === undefined ? ask() : throughLab(ask);
  };
  const anyName = qualifiedName(PROXY, plan.dnsZone);
  const servers = serversOf(plan).flatMap(({ name, part: { access } }) =>
    endpointsOf(name, access).map((server): [string, Check['run']] => [
      server.title,
      () => {
        // So that a missing credential fails even while its server cannot be asked.
        openServer(name, access);
        return reach(server, (chain) =>
          get(openServer(name, access, chain).endpoints, server.title).check(anyName),
        );
      },
    ]),
  );
  const checkAwx = (awx: AwxPlan, server = awxServer(awx)): Promise<Verdict> =>
    reach(server, async (chain) => (await Awx.open(awx, dialThrough(chain, server))).requireSuperuser());

  const { awx, cluster } = plan;
  const checks: Record<string, Check['run'] | undefined> = {
    ...Object.fromEntries(servers),
    AWX: awx && (() => checkAwx(awx)),
    cluster:
      cluster &&
      (async () => {
        if (lacksOwnCluster(plan))
          return skipped("the lab's OpenShift has not been installed from this machine");
        const probe = await clusterProbe(kubeconfigPaths(plan), cluster.context);
        if (!cluster.viaProxy && !apiInLab(plan)) return probe();
        return throughLab(async (chain, found) => probe(await apiProxyUrl(found, chain)));
      }),
  };
  return Object.entries(checks).flatMap(([name, run]) => (run ? { name, run, remedy: REMEDY } : []));
}
