import { messageOf } from '../../base/errors';
import { readPem, readToken } from '../../base/sources';
import { Awx } from '../../clients/awx/api';
import type { Dial } from '../../clients/http/send';
import { lacksOwnCluster } from '../../clients/kubernetes/kubeconfig';
import { OctopusSpace } from '../../clients/octopus/space';
import { puppetServers } from '../../clients/puppet/servers';
import { SshError } from '../../clients/ssh/errors';
import { apiInLab, apiProxyUrl } from '../../lab/access/api-proxy';
import { awxServer } from '../../lab/access/awx-route';
import { dialThrough } from '../../lab/access/dial';
import { operatorChain } from '../../lab/access/routes';
import { passed, skipped, type Verdict } from '../../lab/findings';
import type { Check } from '../../lab/findings/readiness';
import { PROXY, qualifiedName } from '../../model/plan/names';
import type { AwxPlan, OctopusPlan, Plan, PuppetPlan, Server } from '../../model/plan/types';
import { kubeconfigPaths } from '../../model/steps/kubeconfig-paths';
import type { DeployedLab } from '../../model/stored/manifest';
import { clusterProbe } from './cluster';

/** Gives the deployed lab, or the reason why there is none. */
export type LabOrReason = Promise<DeployedLab | string>;

type Reach = (server: Server, call: (dial?: Dial) => Promise<unknown>) => Promise<Verdict>;

const REMEDY = "check its address and credentials in the lab's file, and that it admits this machine";

export function serverChecks(plan: Plan, lab: LabOrReason): Check[] {
  const throughLab = async (work: (lab: DeployedLab) => Promise<Verdict>): Promise<Verdict> => {
    const found = await lab;
    if (typeof found === 'string') return skipped(`it is reached through the lab, and ${found}`);
    return work(found).catch((error: unknown) => {
      // Admitting this machine would be a change.
      const isShutOut =
        plan.admitRunner && (error instanceof SshError || /^Cannot reach/.test(messageOf(error)));
      if (!isShutOut) throw error;
      return skipped(
        `it is reached through the lab, which may admit this machine only during a run\n${messageOf(error)}`,
      );
    });
  };
  const reach: Reach = (server, call) => {
    const ask = (dial?: Dial): Promise<Verdict> =>
      call(dial).then(() => passed(`${server.host}:${server.port}`));
    if (server.via === undefined) return ask();
    return throughLab((found) => {
      const chain = operatorChain(found);
      return ask(dialThrough(chain, server)).finally(() => chain.close());
    });
  };

  const { puppet, octopus, awx, cluster } = plan;
  const checks: Record<string, Check['run'] | undefined> = {
    ...(puppet && puppetChecks(plan, puppet, reach)),
    Octopus: octopus && (() => checkOctopus(octopus, reach)),
    AWX: awx && (() => checkAwx(awx, reach)),
    cluster:
      cluster &&
      (async () => {
        if (lacksOwnCluster(plan))
          return skipped("the lab's OpenShift has not been installed from this machine");
        const probe = await clusterProbe(kubeconfigPaths(plan), cluster.context);
        if (!cluster.viaProxy && !apiInLab(plan)) return probe();
        return throughLab(async (found) => {
          const chain = operatorChain(found);
          return probe(await apiProxyUrl(found, chain)).finally(() => chain.close());
        });
      }),
  };
  return Object.entries(checks).flatMap(([name, run]) => (run ? { name, run, remedy: REMEDY } : []));
}

// These two read the credentials first, so that a missing one fails even while its server cannot be asked.

function puppetChecks({ dnsZone }: Plan, { access }: PuppetPlan, reach: Reach): Record<string, Check['run']> {
  const open = (dial?: Dial): ReturnType<typeof puppetServers> => puppetServers(access, () => dial);
  const check = (server: Server, call: Parameters<Reach>[1]) => (): Promise<Verdict> => {
    open();
    return reach(server, call);
  };
  return {
    Puppet: check(access.server, (dial) => open(dial).ca.find(qualifiedName(PROXY, dnsZone))),
    ...(access.puppetdb && {
      PuppetDB: check(access.puppetdb, async (dial) => open(dial).puppetdb?.probe()),
    }),
  };
}

function checkOctopus({ access }: OctopusPlan, reach: Reach): Promise<Verdict> {
  readToken(access.apiKey, "Octopus's API key");
  if (access.ca) readPem(access.ca, "Octopus's CA bundle");
  return reach(access.server, (dial) => OctopusSpace.open(access, dial));
}

function checkAwx(awx: AwxPlan, reach: Reach): Promise<Verdict> {
  return reach(awxServer(awx), async (dial) => (await Awx.open(awx, dial)).requireSuperuser());
}
