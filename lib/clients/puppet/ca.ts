import { createHash } from 'node:crypto';
import { HoplabError } from '../../base/errors';
import { ApiClient, type ApiOptions } from '../http/client';

export interface CaRecord {
  readonly state: 'requested' | 'signed' | 'revoked';
  /** SHA-256, of the request or of the certificate. */
  readonly fingerprint: string;
}

interface Status {
  readonly name: string;
  readonly state: CaRecord['state'];
  readonly fingerprints: { readonly SHA256: string };
}

const BASE = '/puppet-ca/v1';

/** The Puppet CA's API. */
export class PuppetCa {
  private readonly api: ApiClient;

  constructor(options: Pick<ApiOptions, 'url' | 'tls' | 'dial'>) {
    this.api = new ApiClient({
      ...options,
      name: 'the Puppet CA',
      ifRefused: "admit hoplab's client certificate to certificate_status in the server's auth.conf",
    });
  }

  async find(certname: string): Promise<CaRecord | undefined> {
    const answer = await this.api.call('GET', statusPath(certname), undefined, [404]);
    if (answer.status === 404) {
      // A server that is no CA answers 404 too, and that must not pass for "already gone".
      await this.readDer(`${BASE}/certificate/ca`);
      return undefined;
    }
    return recordOf(this.api.parse<Status>(answer, isStatus));
  }

  /** Every request and certificate, by certname. */
  async list(): Promise<Map<string, CaRecord>> {
    // The route wants a last segment, and ignores it.
    const path = `${BASE}/certificate_statuses/any`;
    const statuses = await this.api.json<Status[]>(
      'GET',
      path,
      undefined,
      (all) => Array.isArray(all) && all.every(isStatus),
    );
    return new Map(statuses.map((status) => [status.name, recordOf(status)]));
  }

  /** Whether the request or certificate carries the mark of any lab. */
  async isOfALab(certname: string, record: CaRecord): Promise<boolean> {
    return /hoplab:\d+:/.test((await this.read(certname, record)).toString('latin1'));
  }

  /** Whether the request or certificate carries each of these values in an extension. */
  async isMarked(certname: string, record: CaRecord, marks: readonly string[]): Promise<boolean> {
    const der = await this.read(certname, record);
    return marks.every((mark) => der.includes(utf8String(mark)));
  }

  async sign(certname: string): Promise<void> {
    // 409: a retry of a call that had gone through.
    await this.api.call('PUT', statusPath(certname), { desired_state: 'signed' }, [409]);
  }

  /** Frees the name. The `clean` route would leave a pending request behind. */
  async remove(certname: string): Promise<void> {
    await this.api.call('PUT', statusPath(certname), { desired_state: 'revoked' }, [404, 409]);
    await this.api.call('DELETE', statusPath(certname), undefined, [404]);
    // The CA's answers to both are empty, so they cannot be told from a proxy's.
    if (!(await this.find(certname))) return;
    throw new HoplabError(
      `The Puppet CA still holds ${certname} after it was deleted.\n` +
        '  Remedy: check that no proxy answers PUT and DELETE in its place, and that no other host asks for that name',
    );
  }

  private read(certname: string, { state }: CaRecord): Promise<Buffer> {
    const kind = state === 'requested' ? 'certificate_request' : 'certificate';
    return this.readDer(`${BASE}/${kind}/${encodeURIComponent(certname)}`);
  }

  private async readDer(path: string): Promise<Buffer> {
    const { body } = await this.api.call('GET', path);
    if (!body.includes('-----BEGIN ')) throw this.api.notItsAnswer(`GET ${path} gave nothing in PEM form`);
    return derOf(body);
  }
}

/** Of a certificate or a request, as the CA writes it. */
export function fingerprintOf(pem: string): string {
  return createHash('sha256')
    .update(derOf(pem))
    .digest('hex')
    .toUpperCase()
    .replace(/..(?!$)/g, '$&:');
}

function isStatus(status: Partial<Status> | undefined): boolean {
  return typeof status?.state === 'string' && typeof status.fingerprints?.SHA256 === 'string';
}

function recordOf({ state, fingerprints }: Status): CaRecord {
  return { state, fingerprint: fingerprints.SHA256 };
}

function statusPath(certname: string): string {
  return `${BASE}/certificate_status/${encodeURIComponent(certname)}`;
}

function derOf(pem: string): Buffer {
  return Buffer.from(/-----BEGIN [A-Z ]+-----([^-]+)/.exec(pem)?.[1] ?? '', 'base64');
}

/** In DER, whose length byte keeps the mark of `dev` from matching that of `dev-eu`. */
function utf8String(text: string): Buffer {
  const UTF8_STRING = 0x0c;
  return Buffer.concat([Buffer.of(UTF8_STRING, Buffer.byteLength(text)), Buffer.from(text)]);
}
