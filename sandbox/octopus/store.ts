import type { z } from 'zod';
import { machineBody, parseBody, proxyBody, taskBody } from './bodies';
import { invalid, notFound } from './replies';

export interface Resource {
  readonly Id: string;
  readonly Name: string;
  readonly Links: { readonly Self: string };
}
export interface SpaceResource extends Resource {
  readonly SpaceId: string;
}
export type StoredTarget = SpaceResource &
  z.infer<typeof machineBody> & {
    HealthStatus: 'Unknown' | 'Healthy' | 'Unavailable';
    StatusSummary: string;
  };
export type MachineProxy = SpaceResource & z.infer<typeof proxyBody>;
export type Task = SpaceResource &
  z.infer<typeof taskBody> & {
    State: 'Queued' | 'Executing' | 'Success' | 'Failed';
    IsCompleted: boolean;
    FinishedSuccessfully: boolean;
    ErrorMessage: string;
  };

export const DEFAULT_SPACE = 'Spaces-1';

export const sameName = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

export const inSpace = <T extends SpaceResource>(items: readonly T[], spaceId: string): T[] =>
  items.filter((item) => item.SpaceId === spaceId);

export function byId<T extends Resource>(items: readonly T[], id: string): T {
  const item = items.find(({ Id }) => Id === id);
  if (!item) throw notFound(id);
  return item;
}

function requireKnown(items: readonly SpaceResource[], spaceId: string, ids: readonly string[]): void {
  const unknown = ids.filter((id) => !inSpace(items, spaceId).some(({ Id }) => Id === id));
  if (unknown.length > 0) throw invalid(...unknown.map((id) => `${id} does not exist in ${spaceId}.`));
}

function requireFreeName(items: readonly SpaceResource[], spaceId: string, name: string, id?: string): void {
  if (inSpace(items, spaceId).some((other) => other.Id !== id && sameName(other.Name, name))) {
    throw invalid(`The name '${name}' is already in use. Please choose a different name.`);
  }
}

function put<T extends Resource>(items: T[], item: T): T {
  const index = items.findIndex(({ Id }) => Id === item.Id);
  items[index < 0 ? items.length : index] = item;
  return item;
}

/** The server's records, and the rules for changing them. */
export class Store {
  private readonly lastIds = new Map<string, number>();

  // Names that contain one another catch a client that trusts a partialName hit.
  readonly spaces = ['Default', 'Labs', 'Labs 2'].map((Name, index) => {
    const Id = `Spaces-${index + 1}`;
    return { Id, Name, IsDefault: Id === DEFAULT_SPACE, Links: { Self: `/api/spaces/${Id}` } };
  });
  readonly environments: SpaceResource[] = this.spaces.flatMap(({ Id }) =>
    ['Development', 'Development 2', 'Test'].map((Name) => this.identify('Environments', Id, { Name })),
  );
  readonly machines: StoredTarget[] = [];
  readonly proxies: MachineProxy[] = [];
  readonly tasks: Task[] = [];
  /** A target tag is made when a machine first has it, and outlives its machines. */
  readonly tags: { SpaceId: string; Tag: string }[] = [];

  /** `beforeNewTags` may refuse. */
  saveMachine(
    spaceId: string,
    body: unknown,
    id: string | undefined,
    beforeNewTags: () => void,
  ): StoredTarget {
    const fields = parseBody(machineBody, body);
    const { Endpoint } = fields;
    requireFreeName(this.machines, spaceId, fields.Name, id);
    requireKnown(this.environments, spaceId, fields.EnvironmentIds);
    if ('ProxyId' in Endpoint && Endpoint.ProxyId) requireKnown(this.proxies, spaceId, [Endpoint.ProxyId]);
    const newTags = fields.Roles.filter((tag) => this.tagIndex(spaceId, tag) < 0);
    if (newTags.length > 0) beforeNewTags();
    this.tags.push(...newTags.map((Tag) => ({ SpaceId: spaceId, Tag })));
    // An edit keeps the last verdict, so only a new check says anything about a new endpoint.
    const before = this.machines.find(({ Id }) => Id === id);
    return put(this.machines, {
      ...fields,
      ...this.identify('Machines', spaceId, fields, id),
      Thumbprint: Endpoint.Thumbprint,
      Uri: Endpoint.Uri,
      HealthStatus: before?.HealthStatus ?? 'Unknown',
      StatusSummary: before?.StatusSummary ?? 'This machine has not been checked yet.',
    });
  }

  saveProxy(spaceId: string, body: unknown, id?: string): MachineProxy {
    const fields = parseBody(proxyBody, body);
    requireFreeName(this.proxies, spaceId, fields.Name, id);
    return put(this.proxies, {
      ...fields,
      ...this.identify('Proxies', spaceId, fields, id),
      Password: { HasValue: fields.Password?.HasValue ?? false, NewValue: null },
    });
  }

  addTask(spaceId: string, body: unknown): Task {
    const fields = parseBody(taskBody, body);
    requireKnown(this.machines, spaceId, fields.Arguments.MachineIds);
    const { Id, Links } = this.identify('ServerTasks', spaceId, fields);
    return put(this.tasks, {
      ...fields,
      Id,
      SpaceId: spaceId,
      Links: { Self: Links.Self.replace('servertasks', 'tasks') },
      State: 'Queued',
      IsCompleted: false,
      FinishedSuccessfully: false,
      ErrorMessage: '',
    });
  }

  deleteMachine(id: string): void {
    this.machines.splice(this.machines.indexOf(byId(this.machines, id)), 1);
  }

  deleteProxy(id: string): void {
    const user = this.machines.find(({ Endpoint }) => 'ProxyId' in Endpoint && Endpoint.ProxyId === id);
    if (user) throw invalid(`This proxy cannot be deleted, because the machine '${user.Name}' uses it.`);
    this.proxies.splice(this.proxies.indexOf(byId(this.proxies, id)), 1);
  }

  /** Octopus does not say what becomes of a tag in use. This takes the worse case: its machines lose it. */
  deleteTag(spaceId: string, tag: string): void {
    const index = this.tagIndex(spaceId, tag);
    if (index < 0) throw notFound(tag);
    this.tags.splice(index, 1);
    for (const machine of inSpace(this.machines, spaceId))
      machine.Roles = machine.Roles.filter((role) => !sameName(role, tag));
  }

  private tagIndex(spaceId: string, tag: string): number {
    return this.tags.findIndex(({ SpaceId, Tag }) => SpaceId === spaceId && sameName(Tag, tag));
  }

  private identify(
    kind: string,
    SpaceId: string,
    fields: { Name: string; SpaceId?: string },
    id?: string,
  ): SpaceResource {
    if ((fields.SpaceId ?? SpaceId) !== SpaceId) throw invalid(`SpaceId must be ${SpaceId}, as in the path.`);
    const Id = id ?? this.newId(kind);
    return { Id, Name: fields.Name, SpaceId, Links: { Self: `/api/${SpaceId}/${kind.toLowerCase()}/${Id}` } };
  }

  private newId(kind: string): string {
    const number = (this.lastIds.get(kind) ?? 0) + 1;
    this.lastIds.set(kind, number);
    return `${kind}-${number}`;
  }
}
