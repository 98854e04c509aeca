import { HoplabError } from '../../base/errors';
import { describeSource, readPem, readToken } from '../../base/sources';
import type { OctopusAccess } from '../../model/enrolment/octopus';
import { ApiClient } from '../http/client';
import { limitPages } from '../http/pages';
import type { Dial } from '../http/send';

export interface Named {
  readonly Id: string;
  readonly Name: string;
}

interface Page<T> {
  readonly Items: readonly T[];
  readonly Links?: { readonly 'Page.Next'?: string };
}

const PAGE_SIZE = 100;
const PERMISSIONS =
  'EnvironmentView, the Machine permissions, TargetTagView and TargetTagAdminister (and the Task and Proxy permissions, if the lab uses those)';

/** Octopus trims names and ignores their case. */
export function sameName(a: string, b: string): boolean {
  return a.trim().toLowerCase() === b.trim().toLowerCase();
}

type SpaceAccess = Omit<OctopusAccess, 'server' | 'space'> & { space?: string };

export function octopusApi(access: SpaceAccess, dial?: Dial): ApiClient {
  return new ApiClient({
    name: 'Octopus',
    url: access.url,
    headers: {
      'x-octopus-apikey': readToken(access.apiKey, "Octopus's API key"),
      accept: 'application/json',
    },
    tls: { ca: access.ca && readPem(access.ca, "Octopus's CA bundle") },
    dial,
    ifRefused: `put a key with ${PERMISSIONS} in ${describeSource(access.apiKey)}`,
  });
}

/** One space of an Octopus server. */
export class OctopusSpace {
  private constructor(
    readonly api: ApiClient,
    readonly id: string,
  ) {}

  static async open(access: SpaceAccess, dial?: Dial): Promise<OctopusSpace> {
    return OctopusSpace.find(octopusApi(access, dial), access.space);
  }

  /** `space` is a name or an id. With none, it is the server's default space. */
  static async find(api: ApiClient, space?: string): Promise<OctopusSpace> {
    const spaces = await allPages<Named & { IsDefault: boolean }>(api, '/api/spaces', {});
    const found = spaces.find(({ Id, Name, IsDefault }) =>
      space === undefined ? IsDefault : Id === space || sameName(Name, space),
    );
    if (found) return new OctopusSpace(api, found.Id);
    throw new HoplabError(
      `Octopus has no space "${space ?? 'default'}" that this key can see. It has: ${namesOf(spaces)}.`,
    );
  }

  path(...parts: readonly string[]): string {
    return `/api/${[this.id, ...parts].map(encodeURIComponent).join('/')}`;
  }

  /** The server's filter only narrows the list: it matches parts of names, and has been ignored before. */
  async findByName<T extends Named>(
    collection: string,
    name: string,
    emptyOn: readonly number[] = [],
  ): Promise<T[]> {
    const candidates = await allPages<T>(this.api, this.path(collection), { partialName: name }, emptyOn);
    return candidates.filter(({ Name }) => sameName(Name, name));
  }

  /** The filter only narrows the list, so check what comes back. */
  list<T extends Named>(collection: string, filter: Record<string, string>): Promise<T[]> {
    return allPages<T>(this.api, this.path(collection), filter);
  }

  async environmentIds(names: readonly string[]): Promise<string[]> {
    const environments = await allPages<Named>(this.api, this.path('environments'), {});
    return names.map((name) => {
      const found = environments.find(({ Id, Name }) => Id === name || sameName(Name, name));
      if (found) return found.Id;
      throw new HoplabError(
        `The Octopus space has no environment "${name}". It has: ${namesOf(environments)}.`,
      );
    });
  }

  /** Creates the resource of this name, or lays `fields` over `existing`. */
  async save<T extends Named>(
    collection: string,
    fields: { Name: string },
    existing: T | undefined,
  ): Promise<T> {
    if (existing)
      return this.api.json<T>('PUT', this.path(collection, existing.Id), { ...existing, ...fields }, hasId);
    try {
      return await this.api.json<T>('POST', this.path(collection), fields, hasId);
    } catch (error) {
      // A POST that was carried out but not answered makes its own retry fail as a duplicate.
      const [made] = await this.findByName<T>(collection, fields.Name).catch(() => []);
      if (made) return made;
      throw error;
    }
  }

  async remove(collection: string, { Id, Name }: Named): Promise<void> {
    await this.api.call('DELETE', this.path(collection, Id), undefined, [404]);
    // The answer to a DELETE cannot be told from a proxy's, but a listing can.
    if (!(await this.findByName(collection, Name)).some((left) => left.Id === Id)) return;
    throw new HoplabError(
      `Octopus still lists ${Name} (${Id}) after it was deleted.\n` +
        '  Remedy: check that no proxy answers DELETE in its place',
    );
  }

  async serverThumbprint(): Promise<string> {
    const path = '/api/configuration/certificates/certificate-global';
    return (await this.api.json<{ Thumbprint: string }>('GET', path)).Thumbprint;
  }
}

/** By offset rather than by link, so that the key is only ever sent to the address that the user gave. */
async function allPages<T>(
  api: ApiClient,
  path: string,
  filter: Record<string, string>,
  emptyOn: readonly number[] = [],
): Promise<T[]> {
  const items: T[] = [];
  for (let number = 1; ; number += 1) {
    limitPages(number, `Octopus's list at ${path}`);
    const query = new URLSearchParams({ ...filter, skip: String(items.length), take: String(PAGE_SIZE) });
    const answer = await api.call('GET', `${path}?${query.toString()}`, undefined, emptyOn);
    if (emptyOn.includes(answer.status)) {
      api.parse<{ ErrorMessage: string }>(answer, ({ ErrorMessage }) => typeof ErrorMessage === 'string');
      return [];
    }
    const page = api.parse<Page<T>>(answer, ({ Items }) => Array.isArray(Items));
    items.push(...page.Items);
    if (!page.Links?.['Page.Next'] || page.Items.length === 0) return items;
  }
}

function hasId({ Id }: Partial<Named>): boolean {
  return typeof Id === 'string';
}

function namesOf(items: readonly Named[]): string {
  return items.map(({ Name }) => Name).join(', ') || 'none';
}
