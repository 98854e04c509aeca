import { onConsole, records, succeeds } from './project';

export const PUPPET = { server: 'puppet.example.com', puppetdb: 'puppetdb.example.com' };
export const OCTOPUS = {
  url: 'https://octopus.example.com',
  space: 'Labs',
  environments: ['Development'],
  roles: ['lab'],
  waitForHealth: true,
};
export const NOTHING = { puppet: [], puppetdb: [], octopus: [] };

/** `a/web1` in the lab `dev`. */
export const fqdn = (id) => `${id.split('/').reverse().join('.')}.dev.lab.internal`;
export const on = (id, script) => onConsole(fqdn(id), script);
export const labWith = (settings) => ({
  region: 'us-east-1',
  allowFrom: '198.51.100.7',
  puppet: PUPPET,
  octopus: OCTOPUS,
  ...settings,
});

/** The first labels of the names that each server holds for the space `Labs`. */
export function enrolled() {
  const { puppet, puppetdb, octopus } = records();
  const short = (list) => list.map(({ name }) => name.split('.')[0]).sort();
  return {
    puppet: short(puppet),
    puppetdb: short(puppetdb),
    octopus: short(octopus.filter(({ space }) => space === 'Labs')),
  };
}
export const everywhere = (...names) => ({ puppet: names, puppetdb: names, octopus: names });

/** Leaves the node as a run does that dies between the request and its signing. */
export function leaveUnsignedRequest(project, id) {
  succeeds(project.hoplab('deregister', 'puppet', '--server', PUPPET.server, '--name', fqdn(id)));
  on(
    id,
    `systemctl stop puppet; find $(puppet config print ssldir) -name '${fqdn(id)}.pem' -delete; puppet ssl submit_request`,
  );
  expect(records().puppet).toContainEqual(expect.objectContaining({ name: fqdn(id), state: 'requested' }));
}
