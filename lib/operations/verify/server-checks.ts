import { keyBy, mapValues } from 'es-toolkit';
import { messageOf } from '../../base/errors';
import { get } from '../../base/records';
import type { Chain } from '../../clients/ssh/chain';
import type { SshConnection } from '../../clients/ssh/connection';
import { SshError } from '../../clients/ssh/errors';
import { askProxy } from '../../hosts/squid/client';
import { deployCommand, replaceAdvice } from '../../lab/access/remedies';
import {
  type Checks,
  failed,
  type FindBreakage,
  type Finding,
  judged,
  passed,
  runChecks,
  skipped,
  type Verdict,
} from '../../lab/findings';
import { endpointsOf, enrolmentsOf, type LabServer, serversUsedBy } from '../../model/enrolment';
import type { Server } from '../../model/enrolment/types';
import { proxyOf, proxyPortFor } from '../../model/plan/layout';
import { PROXY, qualifiedName } from '../../model/plan/names';
import { isBehindSquid } from '../../model/plan/services';
import type { Host, Plan } from '../../model/plan/types';
import type { ServerName } from '../../model/settings/types';
import type { DeployedLab } from '../../model/stored/manifest';
import { openServer, SERVERS } from '../enrol/servers';
import type { NodeUnderCheck, Session } from '../enrol/types';
import { restoreSquid } from './squid-checks';

const PLACE = 'servers';
const REMEDY = 'check that the server is up, and give this shell the credentials that a deploy needs';

/** That a node's servers hold it, and that it can call them. Each server is opened once. */
export class EnrolmentChecks {
  private readonly plan: Plan;
  private readonly sessions: Partial<Record<ServerName, Promise<Session>>> = {};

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
    const answers = (server: LabServer) => (): Promise<Verdict> =>
      this.open(server).then(
        () => passed(),
        (error: unknown) => {
          if (error instanceof SshError) throw error;
          return failed(messageOf(error), REMEDY);
        },
      );
    const servers = keyBy(serversUsedBy(this.plan, Object.values(this.plan.hosts)), titleOf);
    return runChecks(this.plan, PLACE, mapValues(servers, answers));
  }

  of(host: Host, node: SshConnection): Checks {
    // The servers cannot tell this: a node has its certificate before its first Puppet run.
    if (this.unenrolled.includes(host.id)) {
      const remedy = `${deployCommand(this.plan)} finishes that`;
      return {
        enrolment: () => Promise.resolve(failed('the last deploy did not finish enrolling it', remedy)),
      };
    }
    const checks = enrolmentsOf(this.plan, host).map((server) =>
      SERVERS[server.name].nodeChecks(this.underCheck(server, host, node), server.part, server.node),
    );
    return Object.assign({}, ...checks) as Checks;
  }

  private underCheck(server: LabServer, host: Host, connection: SshConnection): NodeUnderCheck {
    const { plan } = this;
    const whileUp = (check: (session: Session) => Promise<Verdict>) => (): Promise<Verdict> =>
      this.open(server).then(check, () => skipped(`${titleOf(server)} could not be asked`));
    return {
      host,
      connection,
      reaches: (endpoint) =>
        whileUp(async () => {
          const fault = isBehindSquid(plan, endpoint) && (await this.squidFault());
          return fault ? skipped(fault) : reaches(plan, server.name, connection, endpoint);
        }),
      hasRecord: whileUp(async (session) => {
        const fault = await session.recordFault(host.fqdn, get(this.lab.manifest.instances, host.id).id);
        const remedy = `a node is enrolled when it is built: ${replaceAdvice(plan, host.id)}`;
        return judged(fault, remedy, host.fqdn);
      }),
    };
  }

  private open(server: LabServer): Promise<Session> {
    return (this.sessions[server.name] ??= this.openOnce(server));
  }

  private async openOnce(server: LabServer): Promise<Session> {
    const { access } = server.part;
    // A host on the way that fails is to blame, and not the server.
    if (access.server.via !== undefined) await this.asOperator.connect(access.server.via);
    const session = openServer(server.name, access, this.asOperator);
    await get(session.endpoints, titleOf(server)).check(qualifiedName(PROXY, this.plan.dnsZone));
    return session;
  }
}

/** The name of the endpoint that holds the nodes' records. */
const titleOf = ({ name, part }: LabServer): string => endpointsOf(name, part.access)[0]?.title ?? name;

async function reaches(
  plan: Plan,
  service: ServerName,
  node: SshConnection,
  server: Server,
): Promise<Verdict> {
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
