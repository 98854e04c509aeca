import { writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { parseEnvironment } from '../../../../lib/environment';
import { systemOf } from '../../../../lib/hosts/systems';
import { buildPlan } from '../../../../lib/model/plan';
import { scratchFolder } from '../../../support/folders';

const LATIN_1 = join(scratchFolder(), 'seed.sh');
writeFileSync(LATIN_1, 'echo café', 'latin1');

const fileOf = (tenant) =>
  `region: us-east-1\nallowFrom: 198.51.100.7\ntenants:\n  qa: { slot: 2 }\n  shop:\n    slot: 1\n${tenant.map((line) => `    ${line}\n`).join('')}`;
const planOf = (...tenant) => buildPlan(parseEnvironment('dev', fileOf(tenant), 'environments/dev.yaml'));

/** The tenant's first line is line 7. */
function faultsOf(...tenant) {
  try {
    planOf(...tenant);
    return [];
  } catch (error) {
    return error.problems.map(({ line, message, mend }) => `${line}: ${message} ${mend}`);
  }
}

const WEB = 'nodes: { web: { count: 2, groups: [front] }, db: {} }';
const OLD = `old: { address: 10.9.0.1, hostKey: ssh-ed25519 ${btoa(`\0\0\0\vssh-ed25519\0\0\0 ${'k'.repeat(32)}`)}`;

test('a count numbers its nodes and groups them, and a node by hand has the same instance as one by count', () => {
  const { hosts } = planOf(WEB);
  expect([hosts['shop/web1'].groups, hosts['shop/web2'].groups]).toEqual([
    ['front', 'web'],
    ['front', 'web'],
  ]);
  const byHand = planOf('nodes: { web1: {} }').hosts['shop/web1'];
  expect(hosts['shop/web1']).toEqual({ ...byHand, countOf: 'web', groups: ['front', 'web'] });
  expect(systemOf(byHand).userData(hosts['shop/web1'])).toEqual(systemOf(byHand).userData(byHand));
});

test('hosts stand for nodes, groups, systems and all, and never for an existing node', () => {
  const { checks } = planOf(
    `nodes: { web: { count: 2, groups: front }, win: { os: windows }, ${OLD}, groups: front } }`,
    'checks: { a: { run: x }, b: { run: x, hosts: front }, c: { run: x, hosts: [windows, web2] } }',
  ).tenants.shop;
  expect(Object.values(checks).map(({ hosts }) => hosts.join(' '))).toEqual([
    'shop/web1 shop/web2 shop/win',
    'shop/web1 shop/web2',
    'shop/web2 shop/win',
  ]);
});

test.each([
  [
    ['nodes:', '  web2: {}', '  web: { count: 2 }'],
    /^9: This makes a node web2, and the entry web2 .* rename/,
  ],
  [['nodes:', '  web: { count: 11 }', '  web1: { count: 1 }'], /^8: This makes a node web1,/],
  [['nodes: { all: {}, db: {} }', 'checks: { up: { run: x } }'], /^8: The name all means two things/],
  [
    ['nodes: { linux: {}, db: {} }', 'rules: [{ from: linux, to: db, ports: [80] }]'],
    /^8: .* group of linux nodes/,
  ],
  [['nodes: { hop: { count: 2 } }'], /^7: .* belongs to a jumphost/],
  [['nodes: { web: { count: 0 } }'], /^7: .* from 1 to 251/],
  [[`nodes: { ${OLD}, count: 2 } }`], /^7: A host with an address exists already/],
  [['nodes: { db: {}, web: { groups: db } }'], /^7: A node is named db too/],
  [['nodes: { qa: { count: 2 } }'], /^7: Inventories have a name qa for that tenant's nodes/],
  [['nodes: { web: { groups: linux } }'], /^7: Inventories have a name linux of their own/],
  [
    [WEB, 'rules: [{ from: frnt, to: db, ports: 80 }]'],
    /^8: .* no such node or group. Did you mean "front"\?/,
  ],
  [[WEB, 'rules: [{ from: shop/web, to: db, ports: 80 }]'], /^8: .* write "web"/],
  [
    [WEB, 'rules: [{ from: web, to: db, ports: [90-80] }]'],
    /^8: This range ends before it starts. Write 80-90./,
  ],
  [[WEB, 'rules: [{ from: web, to: db, ports: [70000] }]'], /^8: Not a port or a range/],
  [[WEB, 'rules: [{ from: web, ports: 80 }]'], /^8: This key is required/],
  [
    [`nodes: { db: {}, ${OLD} } }`, 'checks: { a: { run: x, hosts: old } }'],
    /^8: This names only existing nodes/,
  ],
  [
    [WEB, 'provision: [{ playbook: shop/sit.yml }]'],
    /^8: There is no file environments\/shop\/sit.yml. Did you mean "site.yml"\?/,
  ],
  [[WEB, 'provision: [{ playbook: shop }]'], /^8: There is no file environments\/shop\./],
  [[WEB, 'provision: [{ playbook: /etc/hosts }]'], /^8: .* relative to the environment file/],
  [[WEB, 'provision: [{ hosts: db }]'], /^8: A step has either a playbook or a script/],
  [['nodes: { win: { os: windows } }', 'provision: [{ script: shop/seed.sh }]'], /^8: .* win cannot run one/],
  [[WEB, 'checks: { a: { run: x, connect: "db:1" } }'], /^8: A check has exactly one of/],
  [[WEB, 'checks: { a: { run: x, contains: y } }'], /^8: This is for a check with a url/],
  [[WEB, 'checks: { a: { connect: db } }'], /^8: Not a host and a port/],
  [[WEB, 'checks: { a: { url: "http://me:pw@db/" } }'], /^8: This holds a login/],
  [[WEB, 'checks: { a: { puppet: unchanged } }'], /^8: db will not be enrolled in Puppet/],
  [['nodes: { db: { vars: { v: 1.10 } } }'], /^7: YAML reads this as a number.* Put it in quotes/],
  [['nodes: { db: { vars: { mode: [0644] } } }'], /^7: YAML reads this as a number/],
  [['nodes: { db: { vars: { pw: { variable: PW } } } }'], /^7: This names a secret/],
  [
    [WEB, 'provision: [{ script: shop/seed.sh, vars: { db: { pw: { variable: PW } } } }]'],
    /^8: .* not read inside a list or a mapping/,
  ],
  [['nodes: { db: { vars: { UID: 1000 } } }'], /^7: A shell script cannot be given this name/],
  [
    [WEB, `provision: [{ script: ${JSON.stringify(relative('environments', LATIN_1))} }]`],
    /^8: .*not valid UTF-8.* Save it as UTF-8/,
  ],
  [['nodes: { db: { vars: { ansible_ssh_args: x } } }'], /^7: hoplab decides how Ansible reaches a node/],
  [['nodes: { db: { vars: { http-port: 1 } } }'], /^7: Not the name of a variable/],
  [['nodes:', `  ${'w'.repeat(63)}: { count: 1 }`], /^8: The DNS label/],
])('%j is refused at its line, with a remedy', (tenant, fault) => {
  expect(faultsOf(...tenant)).toContainEqual(expect.stringMatching(fault));
});
