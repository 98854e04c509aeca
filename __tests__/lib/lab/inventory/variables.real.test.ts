import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { defineLab } from '../../../../lib/environment/define-lab';
import { parseEnvironment } from '../../../../lib/environment';
import { tenantInventory } from '../../../../lib/lab/inventory/tenant';
import { writeInventory } from '../../../../lib/lab/inventory/workstation';
import { buildPlan } from '../../../../lib/model/plan';
import { toolPath } from '../../../../sandbox/toolchain';
import { scratchFolder } from '../../../support/folders';
import { labOf } from '../../../support/plans';

const folder = scratchFolder();
process.env.HOPLAB_HOME = join(folder, 'home');

const TYPED = `{ listen: &port 8080, quoted: '8080', ratio: 1.5, on: yes, word: 'no', nothing: ~, day: 2027-01-31,
  nested: { z: [1, '{{ 6 * 7 }}'], a: {} }, text: "{{ lookup('pipe', 'id') }}\\n{% raw %}", header: '#jinja2:x',
  odd: ['=', '<<', "\\tmake\\nall", "a \\u2028 b", { '=': 1, '<<': 2 }] }`;
const MEANT = {
  ...{ listen: 8080, quoted: '8080', ratio: 1.5, on: true, word: 'no', nothing: null, day: '2027-01-31' },
  ...{
    nested: { z: [1, '{{ 6 * 7 }}'], a: {} },
    text: "{{ lookup('pipe', 'id') }}\n{% raw %}",
    header: '#jinja2:x',
    odd: ['=', '<<', '\tmake\nall', 'a \u2028 b', { '=': 1, '<<': 2 }],
  },
};
const settings = (vars) => ({
  ...{ region: 'us-east-1', allowFrom: '198.51.100.7' },
  tenants: { shop: { slot: 1, nodes: { web: { count: 1, groups: ['front'], vars } } } },
});
const FILE = `region: us-east-1
allowFrom: 198.51.100.7
tenants: { shop: { slot: 1, nodes: { web: { count: 1, groups: front, vars: ${TYPED} } }, internalPorts: [*port] } }`;

const plan = buildPlan(parseEnvironment('dev', FILE));
const lab = labOf(settings({}));
lab.manifest.plan = plan;

/** As AWX hands its hosts' stored variables to a job. */
function awxScript() {
  const { hosts, groups } = tenantInventory(plan, 'shop', undefined);
  const script = join(folder, 'hosts');
  writeFileSync(`${script}.json`, JSON.stringify({ ...groups, _meta: { hostvars: hosts } }));
  writeFileSync(script, `#!/bin/sh\ncat '${script}.json'\n`, { mode: 0o755 });
  return script;
}

test('settings in code keep their types too', () => {
  expect(defineLab('dev', settings(MEANT)).tenants.shop.nodes.web1.varsJson).toBe(JSON.stringify(MEANT));
});

test.each([
  ["the operator's inventory", () => writeInventory(lab).file],
  ["AWX's", awxScript],
])(
  '%s gives real Ansible the groups, and each variable with its type and order, untemplated',
  (_, inventory) => {
    const seen = join(folder, 'seen');
    const names = Object.keys(MEANT);
    const tasks = [
      { set_fact: { passed_on: '{{ text }}' } },
      {
        copy: { dest: seen, content: `{{ [group_names, passed_on, ${names.join(', ')}] | to_json }}` },
        delegate_to: 'localhost',
      },
    ];
    writeFileSync(join(folder, 'site.yml'), stringify([{ hosts: 'front:&web', gather_facts: false, tasks }]));
    execFileSync(toolPath('ansible-playbook'), ['-i', inventory(), join(folder, 'site.yml')], {
      env: { PATH: process.env.PATH, HOME: folder, LC_ALL: 'C.UTF-8' },
    });
    const [groups, ...values] = JSON.parse(readFileSync(seen, 'utf8'));
    expect(groups).toEqual(expect.arrayContaining(['front', 'web', 'linux']));
    expect(JSON.stringify(values)).toBe(JSON.stringify([MEANT.text, ...Object.values(MEANT)]));
  },
  60_000,
);
