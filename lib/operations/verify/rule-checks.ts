/** Tries a tenant's rules, and what must stay shut around them. */
import { chunk, memoize, once, partition, uniq } from 'es-toolkit';
import { get } from '../../base/records';
import type { SshConnection } from '../../clients/ssh/connection';
import { configureCommand, deployCommand } from '../../lab/access/remedies';
import { type Checks, failed, passed, skipped, type Verdict } from '../../lab/findings';
import { portsOf } from '../../model/plan/paths';
import { usesWinRm } from '../../model/settings/systems';
import type { Manifest } from '../../model/stored/manifest';
import { answersTo } from './closed-paths';
import { type Probe, RuleProbes } from './rule-probes';
import { sendProbes } from './udp-probes';

const SHUT_CHECK = 'no other path';
/** A new rule takes a moment to come into force, and TCP tries again meanwhile. */
const OPEN_WAIT_MS = 10_000;
/** Each holds one of sshd's file descriptors. */
const PROBES_AT_ONCE = 128;
const MOST_NAMED = 8;

/** `unknown` is for a silence that says nothing of the path. */
type Outcomes = Record<'open' | 'shut' | 'unknown', Probe[]>;

export class RuleChecks {
  constructor(
    private readonly manifest: Manifest,
    private readonly connect: (host: string) => Promise<SshConnection>,
  ) {}

  /** One check for each pair of names under which the node calls, and one for what it must not reach. */
  of(node: string, tenant: string): Checks {
    const { open, shut } = this.roundOf(tenant);
    const checks: Record<string, Checks[string]> = {};
    const add = (check: string, all: readonly Probe[], judge: (own: Probe[]) => Promise<Verdict>): void => {
      const own = all.filter(({ from }) => from === node);
      if (own.length > 0) checks[check] = () => judge(own);
    };
    for (const [check, probes] of open)
      add(check, probes, async (own) => this.judgeOpen(await this.attempt(node, tenant, own, OPEN_WAIT_MS)));
    add(SHUT_CHECK, shut, async (own) => this.judgeShut(await this.attempt(node, tenant, own)));
    return checks;
  }

  private readonly roundOf = memoize((tenant: string) => {
    const probes = new RuleProbes(this.manifest.plan, tenant);
    const [open, shut] = [probes.open(), probes.shut()];
    const datagrams = [...open.flatMap(([, own]) => own), ...shut].filter(({ udp }) => udp);
    return { open, shut, send: once(() => sendProbes(this.manifest, this.connect, datagrams)) };
  });

  private async attempt(node: string, tenant: string, probes: Probe[], waitMs?: number): Promise<Outcomes> {
    const { plan, instances } = this.manifest;
    // A target that is down is silent too. It reports that itself, and this check is skipped.
    await Promise.all(uniq(probes.map(({ to }) => to)).map(this.connect));
    const outcomes: Outcomes = { open: [], shut: [], unknown: [] };
    const [udp, tcp] = partition(probes, (probe) => probe.udp === true);
    const tryTcp = async (): Promise<void> => {
      for (const some of chunk(tcp, PROBES_AT_ONCE)) {
        const targets = some.map(({ to, port }) => ({ name: to, address: get(instances, to).address, port }));
        const answers = await answersTo(await this.connect(node), targets, waitMs);
        for (const [index, probe] of some.entries()) {
          // Windows's firewall sends no refusal for a port on which nothing listens.
          const silence = usesWinRm(get(plan.hosts, probe.to)) ? 'unknown' : 'shut';
          outcomes[answers[index] ? 'open' : silence].push(probe);
        }
      }
    };
    const tryUdp = async (): Promise<void> => {
      for (const probe of udp) {
        const arrived = await this.roundOf(tenant).send()(probe);
        outcomes[arrived === undefined ? 'unknown' : arrived ? 'open' : 'shut'].push(probe);
      }
    };
    await Promise.all([tryTcp(), tryUdp()]);
    return outcomes;
  }

  private judgeOpen({ open, shut, unknown }: Outcomes): Verdict {
    const { plan } = this.manifest;
    if (shut.length > 0) {
      return failed(
        `it cannot reach ${listed(shut)}`,
        `${deployCommand(plan)} restores the lab's rules, and ${configureCommand(plan)} opens the nodes' firewalls; also look for a firewall of your own on either node`,
      );
    }
    return unknown.length > 0 ? untried(unknown) : passed(`it reaches ${listed(open)}`);
  }

  private judgeShut({ open, shut, unknown }: Outcomes): Verdict {
    if (open.length > 0) {
      return failed(
        `it can reach ${listed(open)}, which no rule permits`,
        'see what "security groups" reports above; also look for groups added by hand',
      );
    }
    return shut.length > 0 ? passed(`it cannot reach ${listed(shut)}`) : untried(unknown);
  }
}

function untried(probes: readonly Probe[]): Verdict {
  const reasons = probes.map(({ udp }) =>
    udp ? 'only a Linux node with python3 can watch for UDP' : 'Windows answers only where something listens',
  );
  return { ...skipped(`cannot try ${listed(probes)}, since ${uniq(reasons).join(', and ')}`), excused: true };
}

function listed(probes: readonly Probe[]): string {
  const names = probes.map((probe) => `${probe.to}:${portsOf(probe)}`).sort();
  const more = names.length - MOST_NAMED;
  return names.slice(0, MOST_NAMED).join(', ') + (more > 0 ? ` and ${more} more` : '');
}
