/** What a tenant's own keys prove, on the lab's hosts and on existing ones. Nothing is run on the latter. */
import { get } from '../../base/records';
import { Chain } from '../../clients/ssh/chain';
import { SshError } from '../../clients/ssh/errors';
import { systemOf } from '../../hosts/systems';
import { configureCommand } from '../../lab/access/remedies';
import { placeOf, routeTo } from '../../lab/access/routes';
import { type Checks, failed, passed, type Verdict } from '../../lab/findings';
import { type AnyHost, hasSsh, hostIn, isExisting, nodesOf } from '../../model/plan/hosts';
import type { ExistingHost, Host, Plan } from '../../model/plan/types';
import type { DeployedLab } from '../../model/stored/manifest';

const COMMAND_TIMEOUT_MS = 30_000;
/** One step revokes the runner's rule just before the next adds it, and the network follows each a little later. */
const TENANT_WAIT_MS = 15_000;

export class ChainChecks {
  private readonly plan: Plan;
  private readonly asTenant: Chain;

  /** The tenant follows `asOperator`, who does the waiting for hosts that boot. */
  constructor(
    private readonly lab: DeployedLab,
    private readonly asOperator: Chain,
    waitMs: number,
  ) {
    this.plan = lab.manifest.plan;
    this.asTenant = new Chain((id) => routeTo(lab, id, 'tenant'), {
      waitMs: Math.min(waitMs, TENANT_WAIT_MS),
    });
  }

  of(host: AnyHost): Checks {
    if (isExisting(host)) return { [hasSsh(host) ? 'login' : 'WinRM port']: () => this.existing(host) };
    return host.role === 'hop'
      ? { 'jump account': () => this.jumpAccount(host) }
      : { 'tenant login': () => this.tenantLogin(host) };
  }

  close(): Promise<void> {
    return this.asTenant.close();
  }

  private async existing(host: ExistingHost): Promise<Verdict> {
    await this.reach(host);
    if (host.role === 'hop') await this.forwards(host);
    return passed(`${host.address}:${host.port}, an existing host`);
  }

  private async jumpAccount(hop: Host): Promise<Verdict> {
    const connection = await this.asTenant.connect(hop.id);
    const hasShell = await connection.exec('true', { timeoutMs: COMMAND_TIMEOUT_MS }).then(
      ({ code }) => code === 0,
      (error: unknown) => {
        if (error instanceof SshError && error.failure === 'login') return false;
        throw error;
      },
    );
    if (hasShell) return failed('it can run commands', `${configureCommand(this.plan)} restores its limits`);
    await this.forwards(hop);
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

  /** A hop is to blame when it will not forward, though that shows only on the way to the next host. */
  private async forwards(hop: AnyHost): Promise<void> {
    const tenant = get(this.plan.tenants, hop.tenant ?? '');
    const next = tenant.chain[tenant.chain.indexOf(hop.id) + 1];
    const behind = next === undefined ? nodesOf(this.plan, tenant) : [hostIn(this.plan, next)];
    const blameHop = (error: unknown): void => {
      if (error instanceof SshError && error.host === hop.id) throw error;
    };
    await Promise.all(behind.map((host) => this.reach(host).catch(blameHop)));
  }

  /** As the tenant: logs in, or for a Windows node with no SSH, opens its WinRM port from the last hop. */
  private async reach(host: AnyHost): Promise<void> {
    await this.awaitBoot(host);
    if (hasSsh(host)) {
      await this.asTenant.connect(host.id);
      return;
    }
    const lastHop = await this.asTenant.connect(host.via ?? '');
    (await lastHop.forward(placeOf(this.lab, host.id, 'tenant'))).destroy();
  }

  /** Waits for the last of the lab's own hosts on the way. An existing hop in front of them all has none. */
  private async awaitBoot(host: AnyHost): Promise<void> {
    const { hops, chain } = get(this.plan.tenants, host.tenant ?? '');
    const isInFront = chain.includes(host.id) && chain.indexOf(host.id) < chain.indexOf(hops[0] ?? '');
    const lastOwn = isExisting(host) ? (isInFront ? undefined : hops.at(-1)) : host.id;
    if (lastOwn !== undefined) await this.asOperator.connect(lastOwn);
  }
}
