import type { PuppetCa } from '../../../clients/puppet/ca';
import { deregisterPuppet, puppetServers } from '../../../clients/puppet/servers';
import { deregisterCommand } from '../manual-command';
import type { EnrolmentServer } from '../types';
import { certificateCandidates, puppetDbCandidates } from './candidates';
import { enrolInPuppet } from './enrol';

export const puppet: EnrolmentServer<'puppet'> = {
  open(access, dialTo) {
    const servers = puppetServers(access, dialTo);
    return {
      endpoints: {
        Puppet: {
          check: (fqdn) => servers.ca.find(fqdn),
          list: (owner, hooks) => certificateCandidates(servers, owner, hooks),
        },
        PuppetDB: {
          check: async () => servers.puppetdb?.probe(),
          list: (owner, hooks) => puppetDbCandidates(servers, owner, hooks),
        },
      },
      recordFault: (fqdn, instance) => certificateFault(servers.ca, fqdn, instance),
      deregister: ({ name, mark, instance }) => deregisterPuppet(servers, name, [mark, instance]),
    };
  },
  beginEnrolment: (node, part, own) =>
    Promise.resolve({ finish: (facts) => enrolInPuppet(node, part, own, facts) }),
  nodeChecks: ({ reaches, hasRecord }, { access }) => ({
    'puppet server': reaches(access.server),
    'puppet certificate': hasRecord,
  }),
  manualCommand: ({ name, instance, access: { server, puppetdb, ca, cert, key } }) =>
    deregisterCommand(
      'puppet',
      { name, server, puppetdb, mark: instance },
      { PUPPET_CA: ca, PUPPET_CERT: cert, PUPPET_KEY: key },
    ),
};

async function certificateFault(ca: PuppetCa, fqdn: string, instance: string): Promise<string | undefined> {
  const record = await ca.find(fqdn);
  if (!record) return `the Puppet CA has no certificate for ${fqdn}`;
  if (record.state !== 'signed') return `the certificate of ${fqdn} is ${record.state}, not signed`;
  const isOwn = await ca.isMarked(fqdn, record, [instance]);
  return isOwn ? undefined : `the certificate of ${fqdn} belongs to another instance`;
}
