import type { Finding } from '../../lab/findings';
import type { Path } from '../../model/plan/types';

export type Status = Finding['status'];

/** What there is to draw of a lab, in no particular notation. */
export interface Drawing {
  readonly title: string;
  readonly areas: readonly Area[];
  readonly outside: readonly Outsider[];
  readonly arrows: readonly Arrow[];
  /** The findings that are of no host, by their place. */
  readonly results: readonly Result[];
}

/** An availability zone, as a rule. */
export interface Area {
  readonly title: string;
  readonly inEgressVpc?: true;
  readonly sections: readonly Section[];
}

/** A tenant, or what is shared in one area. */
export interface Section {
  readonly tenant?: string;
  readonly title: string;
  /** A tenant's are in the order of its chain. */
  readonly boxes: readonly Box[];
  readonly notes: readonly Note[];
  /** What the file gives a tenant's nodes, and runs on them. Unlike `notes`, a chart shows these too. */
  readonly nodeNotes?: readonly Note[];
  /** What squid lets through: for all clients in the proxy's section, elsewhere on top of that. */
  readonly allow: readonly Allowance[];
}

export type Note = readonly [label: string, text: string];

export interface Allowance {
  /** Left out for every client. */
  readonly client?: string;
  readonly domains: readonly string[];
}

/** Where a path can begin or end: a security group, an existing host or one of OpenShift's subnets. */
export interface Box {
  readonly id: string;
  /** With its tenant, as `org1/hop2`. */
  readonly name: string;
  /** `named` stands for a name in a tenant's rules. */
  readonly kind: 'hop' | 'nodes' | 'named' | 'single';
  readonly tier: 'public' | 'private' | 'existing';
  /** `nodes` has any number, `named` has none, and the others have one. */
  readonly members: readonly Member[];
  /** The nodes that a `named` box stands for. They are members of `nodes`. */
  readonly standsFor?: string;
  /** What verify found of its security group. */
  readonly group?: Status;
}

export interface Member {
  readonly name: string;
  readonly details: string;
  /** Left out with no findings, and for what is no host. */
  readonly mark?: Mark;
}

export interface Mark {
  readonly status: Status;
  /** The checks that have this status, unless it is `passed`. */
  readonly checks: readonly string[];
}

/** Ranges, domains or services beyond the lab that have all their paths in common. */
export interface Outsider {
  readonly id: string;
  readonly names: readonly string[];
}

export interface Arrow {
  readonly from: string;
  readonly to: string;
  /** All of the Plan's paths between the two. None for a link. */
  readonly paths: readonly Path[];
  /** Names a step that is not the lab's to permit, such as from one existing host to the next. */
  readonly link?: string;
  /** What verify found of the rules among its paths. */
  readonly status?: Status;
}

export interface Result {
  readonly place: string;
  readonly checks: Readonly<Record<Status, readonly string[]>>;
}
