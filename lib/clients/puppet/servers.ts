import { readPem } from '../../base/sources';
import type { PuppetAccess } from '../../model/enrolment/puppet';
import type { Server } from '../../model/enrolment/types';
import type { Dial } from '../http/send';
import { PuppetCa } from './ca';
import { PuppetDb } from './puppetdb';

export interface PuppetServers {
  readonly ca: PuppetCa;
  readonly puppetdb?: PuppetDb;
  readonly caBundle: string;
}

export function puppetServers(
  access: PuppetAccess,
  dialTo: (server: Server) => Dial | undefined,
): PuppetServers {
  const tls = {
    ca: readPem(access.ca, "Puppet's CA bundle"),
    cert: readPem(access.cert, "hoplab's Puppet client certificate"),
    key: readPem(access.key, "hoplab's Puppet client key"),
  };
  const options = (server: Server): ConstructorParameters<typeof PuppetCa>[0] => ({
    url: `https://${server.host}:${server.port}`,
    tls,
    dial: dialTo(server),
  });
  return {
    ca: new PuppetCa(options(access.server)),
    puppetdb: access.puppetdb && new PuppetDb(options(access.puppetdb)),
    caBundle: tls.ca,
  };
}

/** Frees a certname and says what was done. A record that lacks one of the marks is someone else's, and stays. */
export async function deregisterPuppet(
  { ca, puppetdb }: PuppetServers,
  certname: string,
  marks: readonly string[],
): Promise<string> {
  const record = await ca.find(certname);
  if (record && !(await ca.isMarked(certname, record, marks))) {
    return `Puppet: ${certname} is another host's record, and was left`;
  }
  // First, so that the node can send PuppetDB nothing that would bring it back.
  if (record) await ca.remove(certname);
  await puppetdb?.deactivate(certname);
  const outcome = record
    ? `removed the ${record.state === 'requested' ? 'request' : 'certificate'} of ${certname}`
    : `${certname} was already gone`;
  return `Puppet: ${outcome}${puppetdb ? '; it is inactive in PuppetDB' : ''}`;
}
