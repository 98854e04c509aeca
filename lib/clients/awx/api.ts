import { existsSync, readFileSync } from 'node:fs';
import { rootCertificates } from 'node:tls';
import { HoplabError, messageOf } from '../../base/errors';
import { describeSource, readPem, readToken } from '../../base/sources';
import type { AwxAccess } from '../../model/stored/hook-inputs';
import { ApiClient, jsonIn } from '../http/client';
import { limitPages } from '../http/pages';
import type { Answer, Dial } from '../http/send';
import { installedCa } from '../kubernetes/kubeconfig';

/** The fields that hoplab reads. Which of them an object has depends on its kind. */
export interface AwxObject {
  readonly id: number;
  readonly name: string;
  readonly description?: string;
  readonly organization?: number | null;
  readonly variables?: string;
  readonly pod_spec_override?: string;
  readonly pending_deletion?: boolean;
}

export type Filter = Readonly<Record<string, string | number>>;

interface User {
  readonly id: number;
  readonly username: string;
  readonly is_superuser: boolean;
}

interface Page<T> {
  readonly results: readonly T[];
  readonly next: string | null;
}

/** AAP from 2.5 on, then AWX and AAP 2.4. */
const PREFIXES = ['/api/controller/v2/', '/api/v2/'];
const PAGE_SIZE = '200';

/** AWX's web API. Paths are given without the prefix, as in `hosts/7/`. */
export class Awx {
  private constructor(
    private readonly api: ApiClient,
    private readonly prefix: string,
    /** Whose token it is. */
    readonly user: User,
    /** What to do when the token may not do something. */
    readonly ifRefused: string,
  ) {}

  static async open(access: AwxAccess, dial?: Dial): Promise<Awx> {
    const ifRefused = `put a system administrator's token with write scope in ${describeSource(access.token)}`;
    const api = new ApiClient({
      name: 'AWX',
      url: access.url,
      headers: {
        authorization: `Bearer ${readToken(access.token, "AWX's token")}`,
        accept: 'application/json',
      },
      tls: { ca: trustFor(access) },
      dial,
      ifRefused,
    });
    for (const prefix of PREFIXES) {
      // Whatever answers here may not be AWX, and may quote the token.
      const answer = await api.probe('GET', `${prefix}me/`, undefined, [404]).catch(throwWithoutBody);
      const user = jsonIn<Page<User>>(answer)?.results?.[0];
      if (user) return new Awx(api, prefix, user, ifRefused);
    }
    throw new HoplabError(
      `${access.url} has no AWX API at ${PREFIXES.join(' or ')}.\n` +
        "  Remedy: give the address of AWX's web page, with no path. From AAP 2.5 on, that is the gateway's",
    );
  }

  requireSuperuser(): void {
    if (this.user.is_superuser) return;
    throw new HoplabError(
      `AWX's token is that of ${this.user.username}, but only a superuser can manage container groups.\n` +
        `  Remedy: ${this.ifRefused}`,
    );
  }

  /** Throws unless the answer has a 2xx status or one of `accepted`. */
  call(method: string, path: string, body?: object, accepted: readonly number[] = []): Promise<Answer> {
    return this.api.call(method, this.prefix + path, body, accepted);
  }

  /** Creates or changes an object. If it has a credential's `inputs`, no error quotes AWX's answer. */
  async write(method: 'POST' | 'PATCH', path: string, fields: object): Promise<AwxObject> {
    if (!('inputs' in fields)) return this.api.parse(await this.call(method, path, fields), hasId);
    const answer = await this.call(method, path, fields, [400]).catch(throwWithoutBody);
    if (answer.status !== 400) return this.api.parse(answer, hasId);
    const sent = Object.keys({ ...fields, ...(fields.inputs as object), ssh_key_unlock: '' });
    const faulty = sent.filter((field) => answer.body.includes(`"${field}":`)).join(': ') || 'its fields';
    throw new HoplabError(
      `AWX rejected a credential (${method} ${this.prefix}${path}) because of ${faulty}. ` +
        'Its answer is not shown, as it may quote a secret.\n' +
        '  Remedy: check that value. A private key must be in PEM or OpenSSH form, with no passphrase',
    );
  }

  /** By page number rather than by link, so that the token only goes to the address that the user gave. */
  async list(path: string, filter: Filter = {}): Promise<AwxObject[]> {
    const objects: AwxObject[] = [];
    for (let page = 1; ; page++) {
      limitPages(page, `AWX's list at ${this.prefix}${path}`);
      const query = new URLSearchParams({ ...filter, order_by: 'id', page_size: PAGE_SIZE, page: `${page}` });
      const { results, next } = this.api.parse<Page<AwxObject>>(
        await this.call('GET', `${path}?${query.toString()}`),
        (answer) => Array.isArray(answer.results),
      );
      objects.push(...results);
      if (!next || results.length === 0) return objects;
    }
  }

  /** The objects with exactly this name. Most names are unique only within an organization. */
  async named(collection: string, name: string, filter: Filter = {}): Promise<AwxObject[]> {
    return (await this.list(`${collection}/`, { ...filter, name })).filter((object) => object.name === name);
  }

  /** By a listing, since a 404 for the object itself could be a proxy's. */
  async exists(collection: string, id: number): Promise<boolean> {
    return (await this.list(`${collection}/`, { id })).some((object) => object.id === id);
  }
}

/** A route in the lab's OpenShift has the router's own certificate, until somebody replaces that. */
function trustFor({ ca, inLab }: AwxAccess): string | string[] | undefined {
  if (ca) return readPem(ca, "AWX's CA bundle");
  const router = inLab && installedCa(inLab);
  if (!router) return undefined;
  // A list takes the place of all that Node would trust.
  const extra = process.env.NODE_EXTRA_CA_CERTS ?? '';
  return [router, ...rootCertificates, ...(existsSync(extra) ? [readFileSync(extra, 'utf8')] : [])];
}

function hasId({ id }: Partial<AwxObject>): boolean {
  return typeof id === 'number';
}

/** ApiClient quotes an answer from its status to the end of the line. A secret in it may be cut or escaped. */
function throwWithoutBody(error: unknown): never {
  throw new HoplabError(messageOf(error).replace(/(\/:|\/ gave) (\d{3}) [^\n]*/, '$1 $2'));
}
