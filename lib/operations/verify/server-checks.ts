import { messageOf } from '../../base/errors';
import { get } from '../../base/records';
import { OctopusSpace } from '../../clients/octopus/space';
import type { PuppetCa } from '../../clients/puppet/ca';
import { puppetServers } from '../../clients/puppet/servers';
import type { Chain } from '../../clients/ssh/chain';
import type { SshConnection } from '../../clients/ssh/connection';
import { SshError } from '../../clients/ssh/errors';
import { askProxy } from '../../hosts/squid/client';
import { systemOf } from '../../hosts/systems';
import { dialThrough } from '../../lab/access/dial';
import { deployCommand, replaceAdvice } from '../../lab/access/remedies';
import {
  type Checks,
  failed,
  type FindBreakage,
  type Finding,
  passed,
  relyingOn,
  runChecks,
  type Verdict,
} from '../../lab/findings';
import { proxyOf, proxyPortFor } from '../../model/plan/layout';
import { PROXY, qualifiedName } from '../../model/plan/names';
import { isBehindSquid } from '../../model/plan/services';
import type { Host, OctopusPlan, Plan, PuppetPlan, Server } from '../../model/plan/types';
import type { DeployedLab } from '../../model/stored/manifest';
import { restoreSquid } from './squid-checks';

const PLACE = 'servers';
const REMEDY = 'check that the server is up, and give this shell the credentials that a deploy needs';

type Service = 'puppet' | 'octopus';

/** That Puppet and Octopus hold each enrolled node, and that the node can call them. Each server is opened once. */
export class EnrolmentChecks {
  private readonly plan: Plan;
  private ca?: Promise<PuppetCa>;
  private space?: Promise<OctopusSpace>;

  constructor(
    private readonly lab: DeployedLab,
    private readonly asOperator: Chain,
    private readonly squidFault: FindBreakage,
    private readonly unenrolled: readonly string[],
  ) {
    this.plan = lab.manifest.plan;
  }

  /** Whether each server that some node needs answers this machine. */
  findings(): Promise<Finding[]> {
    const { puppet, octopus } = this.plan;
    const hosts = Object.values(this.plan.hosts);
    const answers = (opening: Promise<unknown>): Promise<Verdict> =>
      opening.then(
        () => passed(),
        (error: unknown) => {
          if (error instanceof SshError) throw error;
          return failed(messageOf(error), REMEDY);
        },
      );
    return runChecks(this.plan, PLACE, {
      ...(puppet && hosts.some((host) => host.puppet) && { Puppet: () => answers(this.openCa(puppet)) }),
      ...(octopus &&
        hosts.some((host) => host.octopus) && { Octopus: () => answers(this.openSpace(octopus)) }),
    });
  }

  of(host: Host, node: SshConnection): Checks {
    // The servers cannot tell this: a node has its certificate before its first Puppet run.
    if (this.unenrolled.includes(host.id)) {
      const remedy = `${deployCommand(this.plan)} finishes that`;
      return {
        enrolment: () => Promise.resolve(failed('the last deploy did not finish enrolling it', remedy)),
      };
    }
    const { puppet, octopus } = this.plan;
    return {
      ...(puppet &&
        host.puppet &&
        relyingOn(() => faultOf('Puppet', this.openCa(puppet)), {
          ...this.reachCheck('puppet', node, puppet.access.server),
          'puppet certificate': () => this.hasCertificate(host, puppet),
        })),
      ...(octopus &&
        host.octopus &&
        relyingOn(() => faultOf('Octopus', this.openSpace(octopus)), {
          ...(host.octopus.mode === 'polling' && this.reachCheck('octopus', node, octopus.polling)),
          // Otherwise the user's Puppet code registers it, in any later run.
          ...((octopus.installedBy === 'hoplab' || octopus.waitForHealth) && {
            'octopus machine': () => this.hasMachine(host, octopus),
          }),
        })),
      // The user's Puppet code may give its instance any name.
      ...(octopus?.installedBy === 'hoplab' && host.octopus && { tentacle: () => tentacleRuns(host, node) }),
    };
  }

  private openCa({ access }: PuppetPlan): Promise<PuppetCa> {
    return (this.ca ??= this.wayTo(access.server).then(async () => {
      const { ca } = puppetServers(access, (server) => dialThrough(this.asOperator, server));
      await ca.find(qualifiedName(PROXY, this.plan.dnsZone));
      return ca;
    }));
  }

  private openSpace({ access }: OctopusPlan): Promise<OctopusSpace> {
    return (this.space ??= this.wayTo(access.server).then(() =>
      OctopusSpace.open(access, dialThrough(this.asOperator, access.server)),
    ));
  }

  /** A host on the way that fails is to blame, and not the server. */
  private async wayTo({ via }: Server): Promise<void> {
    if (via !== undefined) await this.asOperator.connect(via);
  }

  private async hasCertificate({ id, fqdn }: Host, puppet: PuppetPlan): Promise<Verdict> {
    const ca = await this.openCa(puppet);
    const record = await ca.find(fqdn);
    if (!record) return this.notEnrolled(id, `the Puppet CA has no certificate for ${fqdn}`);
    if (record.state !== 'signed')
      return this.notEnrolled(id, `the certificate of ${fqdn} is ${record.state}, not signed`);
    return (await ca.isMarked(fqdn, record, [get(this.lab.manifest.instances, id).id]))
      ? passed(fqdn)
      : this.notEnrolled(id, `the certificate of ${fqdn} belongs to another instance`);
  }

  private async hasMachine({ id, fqdn }: Host, octopus: OctopusPlan): Promise<Verdict> {
    const machines = await (await this.openSpace(octopus)).findByName('machines', fqdn);
    return machines.length > 0 ? passed(fqdn) : this.notEnrolled(id, `Octopus has no machine named ${fqdn}`);
  }

  private notEnrolled(id: string, detail: string): Verdict {
    return failed(detail, `a node is enrolled when it is built: ${replaceAdvice(this.plan, id)}`);
  }

  private reachCheck(service: Service, node: SshConnection, server: Server): Checks {
    const check = {
      [`${service} server`]: (): Promise<Verdict> => reaches(this.plan, service, node, server),
    };
    return isBehindSquid(this.plan, server) ? relyingOn(this.squidFault, check) : check;
  }
}

async function tentacleRuns(host: Host, node: SshConnection): Promise<Verdict> {
  const failure = await systemOf(host).tentacleFailure(node);
  return failure === undefined
    ? passed()
    : failed(failure, `mend what its log shows, then run ${systemOf(host).tentacleStart} on ${host.id}`);
}

function faultOf(name: string, opening: Promise<unknown>): Promise<string | undefined> {
  return opening.then(
    () => undefined,
    () => `${name} could not be asked`,
  );
}

async function reaches(plan: Plan, service: Service, node: SshConnection, server: Server): Promise<Verdict> {
  const { host, port } = server;
  const checkServer = `check that ${host}:${port} is up and admits the lab`;
  try {
    if (!isBehindSquid(plan, server)) {
      (await node.forward({ name: host, address: host, port })).destroy();
    } else {
      const proxy = proxyOf(plan);
      const stream = await node.forward({
        name: PROXY,
        address: proxy.address,
        port: proxyPortFor(proxy, service),
      });
      const { status, squidError } = await askProxy(stream, { method: 'CONNECT', host, port });
      const detail = `squid answered ${status} ${squidError} for ${host}:${port}`;
      if (status === 403 || status === 407) return { ...failed(detail, restoreSquid(plan)), culprit: PROXY };
      if (status !== 200) return { ...failed(detail, checkServer), culprit: host };
    }
    return passed(`${host}:${port}`);
  } catch (error) {
    return failed(messageOf(error), `${checkServer}; ${deployCommand(plan)} restores the lab's own rules`);
  }
}
