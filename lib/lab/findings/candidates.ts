/** A resource or record that has a lab's name or mark. Its status says whether sweep removes it. */
export interface Candidate {
  /** `AWS`, `cluster`, `AWX`, or the name of a server's endpoint. */
  readonly system: string;
  readonly kind: string;
  readonly id: string;
  readonly name?: string;
  /** A `namesake` is another lab's, and `unmarked` is no lab's. `shared` could be this lab's or its namesake's. */
  readonly status: 'recorded' | 'stray' | 'kept' | 'namesake' | 'unmarked' | 'shared';
  /** Whether its mark has the lab's id, which rules out a namesake. */
  readonly hasId?: boolean;
  /** Whether it waits until the servers' other records are gone. */
  readonly goesLast?: boolean;
  /** Returns when it is gone. It may be gone already. */
  readonly remove: () => Promise<unknown>;
}

export interface Failure {
  readonly system: string;
  /** With its remedy. */
  readonly message: string;
}

export const describeItem = ({ kind, id, name }: Pick<Candidate, 'kind' | 'id' | 'name'>): string =>
  `${kind} ${id}${name ? ` (${name})` : ''}`;

/** How a lab's records outside AWS are known. */
export interface Owner {
  readonly lab: string;
  readonly dnsZone: string;
  readonly mark: string;
}
