import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { stringify } from 'yaml';
import { parseEnvironment } from '../../../../lib/environment';
import { labFromState } from '../../../../lib/lab/state/lab';
import { buildPlan } from '../../../../lib/model/plan';
import { tenantAlone } from '../../../../lib/model/plan/user-code';
import { LoopbackLab } from '../../../../bench/loopback-lab';
import { OWN_PROCESSES } from '../../../../sandbox/loopback/sshd';
import { waitFor } from '../../../../sandbox/run';
import { scratchFolder } from '../../../support/folders';
import { HOPLAB, loginsTo } from '../../lab/access/support';

// Real Ansible and real sshds on loopback. Every node writes what it ran into one file.
jest.setTimeout(120_000);

const cwd = scratchFolder();
const RAN = join(cwd, 'ran');
const HOSTILE = `{{ 6 * 7 }} {% raw %} it's "$(id)" \`id\` \\ é`;
const SECRET = 'correct {{ horse }} battery';
const lab = new LoopbackLab(cwd);
afterAll(() => lab.stop());

function write(path, content) {
  mkdirSync(dirname(join(cwd, 'environments', path)), { recursive: true });
  writeFileSync(join(cwd, 'environments', path), typeof content === 'string' ? content : stringify(content));
}

async function deploy(provision, web = { count: 2 }) {
  const nodes = { web: { ...web }, db: { vars: { port: 5432, text: HOSTILE } } };
  const settings = {
    region: 'us-east-1',
    allowFrom: '198.51.100.7',
    tenants: { shop: { slot: 1, jumphosts: 2, nodes, provision } },
  };
  write('dev.yaml', settings);
  const plan = buildPlan(parseEnvironment('dev', stringify(settings), join(cwd, 'environments', 'dev.yaml')));
  // The Plan's paths start where this test runs, and hoplab runs in the project.
  for (const step of plan.tenants.shop.provision)
    step.file = step.file.replace(/.*\/environments\//, 'environments/');
  await lab.deploy(plan);
}

function start(args, env = {}) {
  rmSync(RAN, { force: true });
  const [unshare, ...flags] = OWN_PROCESSES;
  const options = { cwd, env: { ...lab.env, PASSWORD: SECRET, ...env }, stdio: ['ignore', 'ignore', 'pipe'] };
  return env.SIGNALS
    ? spawn('node', [HOPLAB, ...args], options)
    : spawn(unshare, [...flags, 'node', HOPLAB, ...args], options);
}

async function finish(child) {
  const [output] = await Promise.all([text(child.stderr), once(child, 'close')]);
  const ran = existsSync(RAN) ? readFileSync(RAN, 'utf8').trim().split('\n') : [];
  return { code: child.exitCode, output, ran };
}

const byHand = (...hosts) => finish(start(['provision', 'dev', ...hosts]));

/** As Terraform runs it. */
function step(env = {}) {
  const { manifest, secrets } = labFromState(
    JSON.parse(readFileSync(join(cwd, '.hoplab/state/dev_lab.tfstate'), 'utf8')),
  );
  const input = {
    manifest: { ...manifest, plan: tenantAlone(manifest.plan, 'shop') },
    secrets,
    tenant: 'shop',
  };
  const HOPLAB_INPUT_0 = gzipSync(JSON.stringify(input)).toString('base64');
  return finish(
    start(['hook', '--project', '.', '--state', '"local"', 'provision'], { HOPLAB_INPUT_0, ...env }),
  );
}

const play = (hosts, ...tasks) => ({ hosts, gather_facts: false, tasks });
const note = (words) => ({ raw: `echo ${words} {{ inventory_hostname }} >>${RAN}` });
const keysLeft = () =>
  readdirSync(join(cwd, '.hoplab/access/dev/provision')).filter((name) => name !== '.gitignore');

describe('a list of a script and a playbook', () => {
  const STEPS = [
    { script: 'seed.sh', hosts: 'db', vars: { password: { variable: 'PASSWORD' }, list: [1, true] } },
    {
      playbook: 'plays/site.yml',
      hosts: 'web',
      vars: { release: '1.4', password: { variable: 'PASSWORD' }, text: HOSTILE },
    },
  ];
  const SEED = `echo seed >>${RAN}\r\nprintf '%s\\n' "$port" "$text" "$list" "$password" | tee ${cwd}/seen\r\nsleep 600 &\r\n`;

  beforeAll(async () => {
    write('seed.sh', SEED);
    write('plays/templates/page.j2', '{{ [release, text, password, hostvars["db.shop"].port] | to_json }}');
    const page = {
      copy: { content: '{{ lookup("template", "page.j2") }}', dest: `${cwd}/page` },
      run_once: true,
    };
    write('plays/site.yml', [play('web', note('site'), page, { debug: { var: 'password' } })]);
    await deploy(STEPS);
  });

  test('runs in order over one chain, with every variable as it was written, and prints no secret', async () => {
    const { code, output, ran } = await step();
    expect({ code, output }).toMatchObject({ code: 0 });
    expect([ran[0], ...ran.slice(1).sort()]).toEqual(['seed', 'site web1.shop', 'site web2.shop']);
    expect(readFileSync(join(cwd, 'seen'), 'utf8')).toBe(
      ['5432', HOSTILE, '[1,true]', SECRET, ''].join('\n'),
    );
    expect(JSON.parse(readFileSync(join(cwd, 'page'), 'utf8'))).toEqual(['1.4', HOSTILE, SECRET, 5432]);
    expect(output).toContain('shop/db | ***');
    expect(output).toContain('"password": "***"');
    expect(output).not.toContain('horse');
    // One login of hoplab's own, and one that all of Ansible's connections share.
    expect(loginsTo(lab.sshds.get('shop/hop2'))).toBe(2);
    expect(keysLeft()).toEqual([]);
  });

  test('runs nothing again after edits that touch no step', async () => {
    write('plays/other.yml', [play('all')]);
    await deploy(STEPS.toReversed().map((each) => ({ ...each, timeoutMinutes: 5 })));
    expect(await step()).toMatchObject({ code: 0, ran: [] });
  });

  test("runs on a count's new node alone", async () => {
    await deploy(STEPS, { count: 3 });
    expect(await step()).toMatchObject({ code: 0, ran: ['site web3.shop'] });
  });

  test('runs a script again when it changes, when it changes back, and when its secret does', async () => {
    for (const script of [`${SEED}# edited`, SEED]) {
      write('seed.sh', script);
      expect(await step()).toMatchObject({ code: 0, ran: ['seed'] });
    }
    await deploy(STEPS.slice(0, 1));
    const { code, ran, output } = await step({ PASSWORD: 'operator\nswordfish' });
    expect([code, ran, /swordfish/.test(output)]).toEqual([0, ['seed'], false]);
  });

  test('by hand, runs what a node has run already, on the hosts that are named', async () => {
    await deploy(STEPS);
    expect(await byHand('shop/db,shop/hop1')).toMatchObject({ code: 0, ran: ['seed'] });
    expect(existsSync(join(cwd, '.hoplab/access/dev/provisioned-by-hand'))).toBe(true);
    expect(await byHand('db')).toMatchObject({
      code: 2,
      output: expect.stringContaining('Did you mean "shop/db"?'),
    });
  });
});

test("a new node's play can read the facts of the nodes that are passed over", async () => {
  const facts = {
    hosts: 'web',
    gather_subset: 'min',
    tasks: [note("{{ hostvars['web1.shop'].ansible_facts.system }}")],
  };
  write('plays/facts.yml', [facts]);
  await deploy([{ playbook: 'plays/facts.yml', hosts: 'web' }]);
  expect(await byHand('shop/web2')).toMatchObject({ code: 0, ran: ['Linux web2.shop'] });
});

test('a failed task names its host and shows its own output, stops the list, and is not taken for done', async () => {
  const fails = {
    shell: 'echo no such table >&2; exit 3',
    name: 'Migrate',
    when: "inventory_hostname == 'web2.shop'",
  };
  const ignored = { raw: 'echo harmless; false', ignore_errors: true };
  write('plays/broken.yml', [play('web', ignored, fails)]);
  write('later.sh', `echo later >>${RAN}`);
  await deploy([
    { playbook: 'plays/broken.yml', hosts: 'web' },
    { script: 'later.sh', hosts: 'db' },
  ]);
  for (const { code, output, ran } of [await step(), await step()]) {
    expect([code, ran]).toEqual([1, []]);
    expect(output.slice(output.indexOf('\nshop/'))).toMatch(
      /^\nshop\/web2: environments\/plays\/broken.yml failed at the task "Migrate":\n.*\n {4}no such table\n {2}Remedy: .*\n$/,
    );
  }
});

test('a script stops at its first failing command, and runs again only where it failed', async () => {
  write(
    'flaky.sh',
    `echo "$HOME" >>${RAN}\n[ -e ${cwd}/mended ] || [ "\${HOME##*.}" = web1 ] || { echo disk full; false; }\ntrue`,
  );
  await deploy([{ script: 'flaky.sh', hosts: 'web' }]);
  const { code, output } = await step();
  expect([code, output]).toEqual([
    1,
    expect.stringContaining('shop/web2: environments/flaky.sh failed with exit code 1:\n    disk full'),
  ]);
  writeFileSync(join(cwd, 'mended'), '');
  expect(await step()).toMatchObject({ code: 0, ran: [join(cwd, 'shop.web2')] });
});

test.each([
  ['db', 'give the node "groups: [db]"'],
  ['databases', 'ran no task on any node'],
])('a playbook whose play for %s matches no host fails', async (hosts, message) => {
  write('plays/idle.yml', [play('localhost', { debug: {} }), play(hosts, note('idle'))]);
  await deploy([{ playbook: 'plays/idle.yml', hosts: 'db' }]);
  expect(await step()).toMatchObject({ code: 1, output: expect.stringContaining(message) });
});

test('a signal ends Ansible, and leaves no key and no login behind', async () => {
  write('plays/slow.yml', [play('db.shop', note('begun'), { raw: 'sleep 600' })]);
  await deploy([{ playbook: 'plays/slow.yml', hosts: 'db' }]);
  const hop = lab.sshds.get('shop/hop1');
  hop.log = '';
  const child = start(['provision', 'dev'], { SIGNALS: 'yes' });
  await waitFor('the playbook', 60_000, () => existsSync(RAN));
  child.kill('SIGTERM');
  expect(await finish(child)).toMatchObject({ code: 1, output: expect.stringContaining('was interrupted') });
  expect(keysLeft()).toEqual([]);
  await waitFor(
    'both logins to end',
    10_000,
    () => hop.log.match(/Disconnected from user|Connection closed by|Connection reset/g)?.length >= 2,
  );
});
