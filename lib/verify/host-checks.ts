import { configureCommand, deployCommand, replaceAdvice } from '../access/remedies';
import { routeTo } from '../access/routes';
import { readMirrorList } from '../configure/mirrors';
import type { Lab } from '../manifest/types';
import { type AnyHost, isExisting } from '../plan/hosts';
import { PROXY } from '../plan/names';
import type { Host, Plan } from '../plan/types';
import { get } from '../records';
import { CONFIG_FILE, squidConfig } from '../squid/config';
import type { SshConnection } from '../ssh/connection';
import { quote } from '../ssh/shell';
import { Tunnel } from '../ssh/tunnel';
import { systemOf } from '../systems';
import { ChainChecks } from './chain-checks';
import { expectClosed, forbiddenInOtherTenants, forbiddenInTenant, sshPortsOf } from './closed-paths';
import { type Checks, failed, type Finding, passed, runChecks, type Verdict } from './findings';
import { mirrorChecks } from './mirror-checks';
import { ProxyChecks } from './proxy-checks';
import { serverChecks } from './server-checks';

const COMMAND_TIMEOUT_MS = 30_000;

/** Checks hosts from the inside. Each account logs in once to each host, however many checks use it. */
export class HostChecks {
  private readonly plan: Plan;
  private readonly asOperator: Tunnel;
  private readonly chain: ChainChecks;
  private readonly mirrors = new Map<string, Promise<string[]>>();

  constructor(
    private readonly lab: Lab,
    private readonly waitMs: number,
  ) {
    this.plan = lab.manifest.plan;
    this.asOperator = new Tunnel((id) => routeTo(lab, id, 'operator'), { waitMs });
    this.chain = new ChainChecks(lab, this.asOperator);
  }

  async run(host: AnyHost): Promise<Finding[]> {
    if (isExisting(host)) return runChecks(this.plan, host.id, this.chain.of(host));
    const login = await runChecks(this.plan, host.id, {
      login: () => this.asOperator.connect(host.id).then(() => passed()),
    });
    if (login.some(({ status }) => status !== 'passed')) return login;

    const connection = await this.asOperator.connect(host.id);
    const boot = await runChecks(this.plan, host.id, { boot: () => this.booted(host, connection) });
    const rest =
      host.tenant === undefined
        ? this.sharedChecks(host, connection)
        : await this.tenantChecks(host, host.tenant, connection);
    return [...login, ...boot, ...(await runChecks(this.plan, host.id, rest))];
  }

  async close(): Promise<void> {
    await Promise.all([this.chain.close(), this.asOperator.close()]);
  }

  private sharedChecks(host: Host, connection: SshConnection): Checks {
    return host.role === 'mirror'
      ? mirrorChecks(this.lab, host, connection)
      : { 'squid settings': () => this.squidSettings(connection) };
  }

  private async tenantChecks(host: Host, tenant: string, connection: SshConnection): Promise<Checks> {
    const closed = (targets: readonly Host[]): Promise<Verdict> =>
      expectClosed(this.plan, connection, sshPortsOf(this.lab.manifest, targets));
    const strangers = forbiddenInOtherTenants(this.plan, host, tenant);
    return {
      name: () => this.resolves(host),
      ...this.chain.of(host),
      ...new ProxyChecks(this.lab, tenant, connection, await this.mirrorsOf(tenant)).all(),
      ...serverChecks(this.lab, host, connection),
      'no shortcut': () => closed(forbiddenInTenant(this.plan, host)),
      ...(strangers.length > 0 && { 'no other tenant': () => closed(strangers) }),
    };
  }

  private async booted(host: Host, connection: SshConnection): Promise<Verdict> {
    const failure = await systemOf(host).bootFailure(connection, this.waitMs);
    return failure === undefined ? passed() : failed(failure, replaceAdvice(this.plan, host.id));
  }

  /** Covers the rules that no probe can show, such as the one against instance metadata. */
  private async squidSettings(proxy: SshConnection): Promise<Verdict> {
    const { stdout } = await proxy.exec(`cat ${CONFIG_FILE}`, { timeoutMs: COMMAND_TIMEOUT_MS });
    return stdout === squidConfig(this.plan)
      ? passed()
      : failed(`${CONFIG_FILE} is not as deployed`, `${configureCommand(this.plan)} restores it`);
  }

  /** Asked of another host, because a host finds its own name in /etc/hosts. */
  private async resolves({ id, fqdn, via }: Host): Promise<Verdict> {
    const neighbour = await this.asOperator.connect(via ?? PROXY);
    const { stdout } = await neighbour.exec(`getent ahostsv4 ${quote(fqdn)}`, {
      timeoutMs: COMMAND_TIMEOUT_MS,
    });
    const found = stdout.split(' ')[0] || 'nothing';
    const { address } = get(this.lab.manifest.instances, id);
    return found === address
      ? passed(fqdn)
      : failed(
          `${fqdn} resolves to ${found}, not ${address}`,
          `${deployCommand(this.plan)} restores the record`,
        );
  }

  /** Without them the allowlist is still checked, and the proxy reports its own failure. */
  private mirrorsOf(tenant: string): Promise<string[]> {
    const mirrors =
      this.mirrors.get(tenant) ??
      this.asOperator
        .connect(PROXY)
        .then((proxy) => readMirrorList(proxy, tenant))
        .then(
          (list) => list.mirrors,
          () => [],
        );
    this.mirrors.set(tenant, mirrors);
    return mirrors;
  }
}
