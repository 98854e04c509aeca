/** The sandbox's name server behind a DNS firewall, for a guest's network. Arguments: its address, the listed names. */
import { startNameServer } from '../../../../sandbox/daemon/name-server';

const [address, ...domains] = process.argv.slice(2);
const records = [{ name: 'puppet.corp.local', type: 'A', ttl: 60, values: ['172.16.0.10'] }];

void startNameServer(address, () => ({
  zones: [{ name: 'corp.local', records }],
  forwarded: [],
  rules: [
    { domains, trustsAliases: true },
    { domains: ['*'], blocksWith: 'ok' },
  ],
})).then(() => console.log('ready'));
