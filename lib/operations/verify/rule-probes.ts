/** Chooses what to try of a tenant's rules. The number of probes grows with the nodes and the rules, and not with their pairs. */
import { uniq, uniqBy } from 'es-toolkit';
import { groupBy } from '../../base/lists';
import { get } from '../../base/records';
import { nodesGroupId } from '../../model/plan/names';
import { groupOf, ruleCheckName, ruleGroupsOf } from '../../model/plan/paths';
import type { Party, Path, Plan } from '../../model/plan/types';

/** One try, from one node to a port of another. */
export interface Probe {
  readonly from: string;
  readonly to: string;
  readonly port: number;
  readonly udp?: boolean;
}

const PORTS_PER_PAIR = 8;
/** For each node, and each of the four kinds of shut path. */
const SHUT_OF_A_KIND = 16;
const LAST_PORT = 65535;

export class RuleProbes {
  private readonly nodes: readonly string[];
  private readonly rules: readonly Path[];
  private readonly groups: ReadonlyMap<string, readonly string[]>;
  /** The nodes that are in the very same groups. */
  private readonly peers: readonly (readonly string[])[];

  constructor(
    private readonly plan: Plan,
    tenant: string,
  ) {
    this.nodes = get(plan.tenants, tenant).nodes;
    this.rules = plan.paths.filter(
      ({ purpose, to }) => purpose === 'rule' && get(plan.groups, groupOf(to) ?? '').tenant === tenant,
    );
    this.groups = new Map(this.nodes.map((id) => [id, [nodesGroupId(tenant), ...ruleGroupsOf(plan, id)]]));
    this.peers = [...groupBy(this.nodes, (id) => this.groups.get(id)?.join()).values()];
  }

  /** By the name of the check. Each node of a rule calls or is called at least once, and so is each end of a range. */
  open(): [check: string, probes: Probe[]][] {
    return [...groupBy(this.rules, ruleCheckName)].map(([check, paths]) => {
      const [sources, targets] = [this.membersOf(paths[0].from), this.membersOf(paths[0].to)];
      const pairs = uniqBy(
        [
          ...sources.flatMap((from, turn) => another(targets, from, turn).map((to) => ({ from, to }))),
          ...targets.flatMap((to, turn) => another(sources, to, turn).map((from) => ({ from, to }))),
        ],
        ({ from, to }) => `${from} ${to}`,
      );
      const ports = paths.flatMap((path) => endsOf(path).map((port) => ({ port, udp: path.udp })));
      const share = Math.max(PORTS_PER_PAIR, Math.ceil(ports.length / pairs.length));
      const probes = pairs.flatMap((pair, turn) =>
        rotated(ports, turn * share)
          .slice(0, share)
          .map((port) => ({ ...pair, ...port })),
      );
      return [check, uniqBy(probes, keyOf)];
    });
  }

  /** Each node starts at another rule and another peer, so that together they try more than one has room for. */
  shut(): Probe[] {
    return this.nodes.flatMap((from, turn) => {
      const rules = rotated(this.rules, turn * SHUT_OF_A_KIND);
      const at = (nodes: readonly string[], { udp }: Path, ports: readonly number[]): Probe[] =>
        another(nodes, from, turn).flatMap((to) => ports.map((port) => ({ from, to, port, udp })));
      const backwards = rules
        .filter(({ to }) => this.isIn(from, to))
        .flatMap((rule) => at(this.membersOf(rule.from), rule, [rule.port]));
      const beside = rules
        .filter((rule) => this.isIn(from, rule.from))
        .flatMap((rule) =>
          at(this.membersOf(rule.to), rule, [rule.port - 1, (rule.lastPort ?? rule.port) + 1]),
        );
      const ofOthers = rules.flatMap((rule) => at(this.membersOf(rule.to), rule, [rule.port]));
      const elsewhere = rotated(this.peers, turn)
        .slice(0, SHUT_OF_A_KIND)
        .flatMap((peers) => rules.slice(0, SHUT_OF_A_KIND).flatMap((rule) => at(peers, rule, [rule.port])));

      const own = this.plan.paths.filter((path) => this.isIn(from, path.from));
      const isShut = ({ to, port, udp }: Probe): boolean =>
        port >= 1 &&
        port <= LAST_PORT &&
        !own.some(
          (path) =>
            !path.udp === !udp &&
            path.port <= port &&
            port <= (path.lastPort ?? path.port) &&
            this.isIn(to, path.to),
        );
      const chosen = new Map<string, Probe>();
      for (const kind of [backwards, beside, ofOthers, elsewhere]) {
        const most = chosen.size + SHUT_OF_A_KIND;
        for (const probe of kind) if (chosen.size < most && isShut(probe)) chosen.set(keyOf(probe), probe);
      }
      return [...chosen.values()];
    });
  }

  private isIn(node: string, party: Party): boolean {
    return this.groups.get(node)?.includes(groupOf(party) ?? '') ?? false;
  }

  private membersOf(party: Party): readonly string[] {
    return get(this.plan.groups, groupOf(party) ?? '').members ?? [];
  }
}

const keyOf = ({ from, to, port, udp }: Probe): string => `${from} ${to} ${port} ${udp}`;

const endsOf = ({ port, lastPort = port }: Path): number[] => uniq([port, lastPort]);

/** The one whose turn it is, or none. No security group stands between a node and itself. */
function another(nodes: readonly string[], self: string, turn: number): string[] {
  const candidates = [turn, turn + 1].flatMap((index) => nodes[index % nodes.length] ?? []);
  return candidates.filter((node) => node !== self).slice(0, 1);
}

function rotated<T>(items: readonly T[], by: number): T[] {
  const start = by % items.length;
  return [...items.slice(start), ...items.slice(0, start)];
}
