import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { surveyInputs } from '../../../../lib/operations/provision/digests';
import { scratchFolder } from '../../../support/folders';

const root = scratchFolder();

const PLAYBOOK = `# other.yml is no part of this
- hosts: web
  vars_files: ["vars/{{ ansible_os_family }}.yml"]
  roles: [nginx, { role: shared }]
  tasks:
    - include_tasks: more.yml
    - template: src=page.j2 dest=logs
    - copy: { src: "{{ playbook_dir }}/../app/", dest: /srv }
    - copy: { src: "{{ item }}", dest: /srv }
      loop:
        - read me.txt
    - fetch:
        src: /var/log/syslog
        dest: logs/
`;
const TAKEN = {
  'plays/site.yml': PLAYBOOK,
  'plays/ansible.cfg': '[defaults]\nroles_path = ../common:roles\n',
  'plays/more.yml': "- debug: { msg: \"{{ lookup('file', 'motd') }}\" }",
  'plays/files/motd': '',
  'plays/files/read me.txt': '',
  'plays/files/chosen.conf': '',
  'plays/vars/Debian.yml': '',
  'plays/group_vars/all.yml': '',
  'plays/filter_plugins/own.py': '',
  'plays/templates/page.j2': "{% include 'footer.j2' %}",
  'plays/templates/footer.j2': '',
  'plays/roles/nginx/files/any': '',
  'plays/roles/nginx/meta/main.yml': 'dependencies: [base]',
  'plays/roles/base/tasks/main.yml': '',
  'common/shared/tasks/main.yml': '',
  'app/main.py': '',
};
const OTHERS = {
  'plays/other.yml': '- template: src=other.j2',
  'plays/templates/other.j2': '',
  'plays/roles/unused/tasks/main.yml': '',
  'plays/logs/syslog': '',
  'plays/filter_plugins/__pycache__/own.pyc': '',
  'app/.git/index': '',
  'dev.yaml': '',
};
for (const [path, content] of Object.entries({ ...TAKEN, ...OTHERS })) {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), content);
}

const step = {
  kind: 'playbook',
  file: join(root, 'plays/site.yml'),
  varsJson: '{"config":"chosen.conf"}',
  secrets: {},
};

function changesWith(path) {
  const before = surveyInputs({ shop: [step] }, 'id');
  appendFileSync(join(root, path), '\n');
  return surveyInputs({ shop: [step] }, 'id') !== before;
}

test('a playbook changes with each file that it takes, and with no other', () => {
  expect(Object.keys({ ...TAKEN, ...OTHERS }).filter(changesWith)).toEqual(Object.keys(TAKEN));
});

test('a new secret is a change, and a secret that a diff is not given is none', () => {
  const lists = { shop: [{ ...step, secrets: { password: { variable: 'STEP_PASSWORD' } } }] };
  const survey = (password, last = undefined, id = 'id') => {
    process.env.STEP_PASSWORD = password;
    return surveyInputs(lists, id, last);
  };
  const first = survey('first secret');
  expect([survey('first secret', first), survey('', first)]).toEqual([first, first]);
  expect([survey('second secret', first), survey('first secret', undefined, 'other lab')]).not.toContain(
    first,
  );
});
