import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { tentacleCommands } from '../../lib/hosts/systems/linux/tentacle';
import {
  enrolled,
  everywhere,
  fqdn,
  labWith,
  leaveUnsignedRequest,
  NOTHING,
  OCTOPUS,
  on,
  PUPPET,
} from '../support/enrolment';
import { makeProject, MINUTES, records, succeeds, useSandbox } from '../support/project';

// The tests of this file are the life of one lab, in order.
jest.setTimeout(10 * MINUTES);
useSandbox('--no-pods');

const project = makeProject('dev');
const TEAM = `it's "\${a}" %{b} $(c) é`;
const servers = {
  proxy: { auth: true },
  puppet: { ...PUPPET, viaProxy: true, role: 'web', facts: { team: TEAM } },
  // The address from which the stand-in calls listening Tentacles.
  octopus: { ...OCTOPUS, connectsFrom: '192.0.2.0/24', certificate: { subject: { O: 'Bücher' } } },
};
const web1 = {};
const tenants = {
  a: {
    slot: 1,
    nodes: { web1, web10: { octopus: { mode: 'listening' }, puppet: { environment: 'staging' } } },
  },
  b: { slot: 2, nodes: { db1: { bootCommands: 'touch /etc/hoplab-fail-puppet' } } },
};
const instanceId = (id) => project.lab().manifest.instances[id].id;

test('a failed Puppet run fails the deploy, with its log under the name of the node', () => {
  project.write(labWith({ ...servers, tenants }));
  const { status, output } = project.deploy({ stacks: 'dev_lab' });
  expect(output).toMatch(/b\/db1: puppet: Error: [^]*b\/db1: the Puppet run failed with exit code [46]/);
  expect(status).not.toBe(0);
  expect(output.match(/Error running command[^]*?╵/g)).toHaveLength(1);
  expect(output).toMatch(/a\/web1: puppet: Notice: Applied catalog/);
  expect(enrolled()).toEqual({ ...everywhere('db1', 'web1', 'web10'), octopus: ['web1', 'web10'] });

  const pfx = on('a/web1', 'cat /etc/hoplab/tentacle.pfx.b64');
  expect(pfx.length).toBeGreaterThan(2000);
  expect(output + project.state()).not.toContain(pfx.slice(1500, 1540));
  expect(output + project.state()).not.toContain('API-');
});

test('the next deploy runs it again on the same host, and on no other', () => {
  const before = instanceId('b/db1');
  on('b/db1', 'rm /etc/hoplab-fail-puppet');
  const { output } = succeeds(project.deploy({ stacks: 'dev_lab' }));
  expect(output).toMatch(
    /b\/db1: registered in Octopus[^]*puppet certificate, octopus server, octopus machine[^]*is verified/,
  );
  expect(output).not.toContain('a/web1: puppet:');
  expect(instanceId('b/db1')).toBe(before);
});

test('polling and listening Tentacles are healthy, each with a key of its own, and no node holds the API key', () => {
  const { octopus } = records();
  expect(octopus).toMatchObject(Array(3).fill({ health: 'Healthy' }));
  expect(new Set(octopus.map(({ thumbprint }) => thumbprint)).size).toBe(3);
  const keyOf = (id) =>
    on(
      id,
      'base64 -d /etc/hoplab/tentacle.pfx.b64 | openssl pkcs12 -passin pass: -nokeys | openssl x509 -noout -modulus',
    );
  expect(keyOf('a/web1')).not.toBe(keyOf('a/web10'));
  expect(
    on('a/web1', 'stat -c "%a %U" /etc/hoplab/tentacle.pfx.b64; grep -rl API-HOPLAB /etc /var/log || true'),
  ).toBe('600 root\n');
});

test('the environment, role and facts reach the catalog unchanged', () => {
  expect(on('a/web1', 'cat /etc/hoplab-enrolled').trim()).toBe(`${fqdn('a/web1')} web ${TEAM}`);
  expect(on('a/web10', 'cat /etc/hoplab-enrolled')).toMatch(/^staging /);
});

test('a Tentacle that was delivered no certificate makes its own', () => {
  const commands = tentacleCommands({ serverThumbprint: 'AB'.repeat(20) }).join('\n');
  const shown = on('b/db1', `rm -r /etc/hoplab/tentacle.pfx.b64 /etc/octopus\n${commands}`).trim();
  expect(shown).toMatch(/^[0-9A-F]{40}$/);
  expect(records().octopus.map(({ thumbprint }) => thumbprint)).not.toContain(shown);
});

test('removing a node and a tenant leaves no record of them, not even an unsigned request', () => {
  leaveUnsignedRequest(project, 'b/db1');
  project.write(labWith({ ...servers, tenants: { a: { slot: 1, nodes: { web1 } } } }));

  const { output } = succeeds(project.deploy({ stacks: 'dev_lab' }));
  expect(output).toContain(`removed the request of ${fqdn('b/db1')}`);
  expect(output).not.toContain('a/web1: puppet:');
  expect(enrolled()).toEqual(everywhere('web1'));
});

test('a refused key fails the destroy and keeps the hosts', () => {
  const { status, output } = project.exec([
    'sh',
    '-c',
    "OCTOPUS_API_KEY=API-WRONG npx cdktf destroy 'dev_*' --auto-approve",
  ]);
  expect(status).not.toBe(0);
  expect(output).toMatch(/Nothing was removed[^]*Octopus at https:\/\/octopus\.example\.com refused GET/);
  expect(output).not.toContain('API-WRONG');
  expect(enrolled().octopus).toEqual(['web1']);
  expect(on('a/web1', 'echo alive')).toBe('alive\n');
});

const elsewhere = makeProject('dev');

test('a destroy from another folder, with only the state, cleans up', () => {
  cpSync(join(project.home, 'state'), join(elsewhere.home, 'state'), { recursive: true });
  elsewhere.write({ region: 'us-east-1', allowFrom: '198.51.100.7' });
  succeeds(elsewhere.destroy());
  expect(enrolled()).toEqual(NOTHING);
});

test('the lab comes up clean again under the same names', () => {
  elsewhere.write(
    labWith({ tenants: { a: { slot: 1, nodes: { web1 } } }, puppet: { ...PUPPET, clearStale: false } }),
  );
  succeeds(elsewhere.deploy({ stacks: 'dev_lab' }));
  expect(enrolled()).toEqual(everywhere('web1'));
});
