import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { sourcesOf } from '../../../../lib/model/plan/user-code';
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
    - copy: { src: "{{ item }}", dest: /etc }
      with_fileglob: [conf.d/??-site.conf]
    - name: Fetch the logs
      fetch:
        src: /var/log/syslog
        dest: logs/
- import_playbook: ../tiers/db.yml
`;
const TAKEN = {
  'plays/site.yml': PLAYBOOK,
  'plays/ansible.cfg': '[defaults]\nroles_path = ../common:roles\nlibrary = ../modules\n',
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
  'modules/own.py': '',
  'plays/conf.d/10-site.conf': '',
  'plays/host_vars/db': 'page: main.conf',
  'plays/templates/main.conf': '{% include "part.conf" %}',
  'plays/templates/part.conf': '',
  'plays/roles/front/tasks/main.yml': '',
  'tiers/db.yml': '- roles: [../vendor/cache]\n  tasks: [include_tasks: tasks/schema.yml]',
  'tiers/tasks/schema.yml': '- template: src=schema.j2',
  'tiers/templates/schema.j2': '',
  'tiers/group_vars/all.yml': '',
  'vendor/cache/meta/main.yml': 'dependencies: [limits]',
  'vendor/limits/tasks/main.yml': '',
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

const step = sourcesOf(
  { hosts: { 'shop/web': { varsJson: '{"tier":"front"}' } } },
  {
    kind: 'playbook',
    file: join(root, 'plays/site.yml'),
    hosts: ['shop/web'],
    varsJson: '{"config":"chosen.conf"}',
    secrets: {},
  },
);

function changesWith(path) {
  const before = surveyInputs({ shop: [step] }, 'id');
  appendFileSync(join(root, path), '\n');
  return surveyInputs({ shop: [step] }, 'id') !== before;
}

test('a playbook changes with each file that it takes, and with no other', () => {
  expect(Object.keys({ ...TAKEN, ...OTHERS }).filter(changesWith)).toEqual(Object.keys(TAKEN));
});

test('a file that cannot be read is a change, so that the step runs and says so', () => {
  const last = surveyInputs({ shop: [step] }, 'id');
  expect(surveyInputs({ shop: [{ ...step, file: join(root, 'gone.yml') }] }, 'id', last)).not.toBe(last);
});

test('a run by hand is a change once, also if the next deploy is from another machine', () => {
  const survey = (last, ranAt) => surveyInputs({ shop: [step] }, 'id', last, ranAt);
  const before = survey(undefined, 0);
  const after = survey(before, 1000);
  expect(after).not.toBe(before);
  expect([survey(after, 1000), survey(after, 0)]).toEqual([after, after]);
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
