import { configureCommand, deployCommand, replaceAdvice } from '../access/remedies';
import { routeTo } from '../access/routes';
import { readMirrorList } from '../configure/mirrors';
import type { Lab } from '../manifest/types';
import { PROXY } from '../plan/names';
import type { Host, Plan } from '../plan/types';
import { get } from '../records';
import { CONFIG_FILE, squidConfig } from '../squid/config';
import type { SshConnection } from '../ssh/connection';
import { SshError } from '../ssh/errors';
import { quote } from '../ssh/shell';
import { Tunnel } from '../ssh/tunnel';
import { systemOf } from '../systems';
import { expectClosed, forbiddenInOtherTenants, forbiddenInTenant, sshPortsOf } from './closed-paths';
import { type Checks, failed, type Finding, passed, runChecks, type Verdict } from './findings';
import { ProxyChecks } from './proxy-checks';
import { serverChecks } from './server-checks';

const COMMAND_TIMEOUT_MS = 30_000;

/** Checks hosts from the inside. Each account logs in once to each host, however many checks use it. */
export class HostChecks {
  private readonly plan: Plan;
  private readonly asOperator: Tunnel;
  private readonly asTenant: Tunnel;
  private readonly mirrors = new Map<string, Promise<string[]>>();

  constructor(
    private readonly lab: Lab,
    private readonly waitMs: number,
  ) {
    this.plan = lab.manifest.plan;
    this.asOperator = new Tunnel((id) => routeTo(lab, id, 'operator'), { waitMs });
    // It follows the operator, who has done the waiting.
    this.asTenant = new Tunnel((id) => routeTo(lab, id, 'tenant'));
  }

  async run(host: Host): Promise<Finding[]> {
    const login = await runChecks(this.plan, host.id, {
      login: () => this.asOperator.connect(host.id).then(() => passed()),
    });
    if (login.some(({ status }) => status !== 'passed')) return login;

    const connection = await this.asOperator.connect(host.id);
    const boot = await runChecks(this.plan, host.id, { boot: () => this.booted(host, connection) });
    const rest =
      host.tenant === undefined
        ? { 'squid settings': () => this.squidSettings(connection) }
        : await this.tenantChecks(host, host.tenant, connection);
    return [...login, ...boot, ...(await runChecks(this.plan, host.id, rest))];
  }

  async close(): Promise<void> {
    await Promise.all([this.asTenant.close(), this.asOperator.close()]);
  }

  private async tenantChecks(host: Host, tenant: string, connection: SshConnection): Promise<Checks> {
    const closed = (targets: readonly Host[]): Promise<Verdict> =>
      expectClosed(this.plan, connection, sshPortsOf(this.lab.manifest, targets));
    const strangers = forbiddenInOtherTenants(this.plan, host, tenant);
    return {
      name: () => this.resolves(host),
      ...(host.role === 'hop'
        ? { 'jump account': () => this.jumpAccount(host, tenant) }
        : { 'tenant login': () => this.tenantLogin(host) }),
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

  /** A hop is to blame when it will not forward, though that shows only on the way to the next host. */
  private async jumpAccount(hop: Host, tenant: string): Promise<Verdict> {
    const connection = await this.asTenant.connect(hop.id);
    const hasShell = await connection.exec('true', { timeoutMs: COMMAND_TIMEOUT_MS }).then(
      ({ code }) => code === 0,
      (error: unknown) => {
        if (error instanceof SshError && error.failure === 'login') return false;
        throw error;
      },
    );
    if (hasShell) return failed('it can run commands', `${configureCommand(this.plan)} restores its limits`);

    const { hops, nodes } = get(this.plan.tenants, tenant);
    const behind = [...hops, ...nodes].filter((id) => get(this.plan.hosts, id).via === hop.id);
    const reachBehind = async (id: string): Promise<void> => {
      try {
        await this.asOperator.connect(id);
        await this.asTenant.connect(id);
      } catch (error) {
        if (!(error instanceof SshError) || error.host === hop.id) throw error;
      }
    };
    await Promise.all(behind.map(reachBehind));
    return passed('forwards, and has no shell');
  }

  private async tenantLogin(node: Host): Promise<Verdict> {
    const connection = await this.asTenant.connect(node.id);
    const { user } = connection.target;
    const { code, stderr } = await connection.exec(systemOf(node).adminProbe, {
      timeoutMs: COMMAND_TIMEOUT_MS,
    });
    return code === 0
      ? passed(`${user}, an administrator`)
      : failed(
          `${user} is no administrator: ${stderr.trim()}`,
          `${configureCommand(this.plan)} restores the account`,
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
