/** Each reader takes a lab as Terraform evaluated it, and returns what one destination receives. */
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { json } from 'node:stream/consumers';
import { parse } from 'yaml';
import { readSecret } from '../../../lib/base/sources';
import { Awx } from '../../../lib/clients/awx/api';
import { answerQuery } from '../../../lib/clients/pfx';
import { seal } from '../../../lib/clients/pfx/seal';
import { LOGIN_FILE, registryClientCommands } from '../../../lib/hosts/registry/client';
import { runScript } from '../../../lib/hosts/shell/script';
import { systemOf } from '../../../lib/hosts/systems';
import { configureWindows, windowsSpec } from '../../../lib/hosts/systems/windows/configure';
import { asEnvironment, runnerOf } from '../../../lib/hosts/user-code';
import { inventoryYaml } from '../../../lib/lab/inventory/format';
import { tenantInventory } from '../../../lib/lab/inventory/tenant';
import { variablesIn } from '../../../lib/model/plan/user-code';
import { SKIP_VARIABLE } from '../../../lib/model/steps/switches';
import { checkTenant } from '../../../lib/operations/container-groups/awx/sync';
import { deregister } from '../../../lib/operations/enrol/deregister';
import { beginOctopus } from '../../../lib/operations/enrol/octopus/enrol';
import { enrolInPuppet } from '../../../lib/operations/enrol/puppet/enrol';
import { installConfig } from '../../../lib/operations/openshift/install-config';
import { AWX_TOKEN } from '../../../sandbox/logins';
import { toolPath } from '../../../sandbox/toolchain';
import { machineIn } from '../../lib/hosts/systems/windows/support/machine';
import { CA, PULL_SECRET, sourceOf, TLS } from '../../lib/operations/openshift/support';
import { startLocalAwx } from '../../sandbox/awx/support';
import { GUEST_ROOT } from '../../support/guest';
import { serveHttps } from '../../support/https';
import { linuxNodeIn } from './linux-node';

const CLOUD_INIT = `
import json, sys
sys.dont_write_bytecode = True
sys.path.append(sys.argv[1])
from cloudinit import util
configs = [util.load_yaml(text, default={}) for text in json.load(sys.stdin)]
json.dump([[config["write_files"], util.shellify(config["runcmd"])] for config in configs], sys.stdout)`;

const hostsOf = ({ plan }) => Object.values(plan.hosts);
const textsOf = ({ texts }, ending) =>
  texts.filter(({ field }) => field.endsWith(ending)).map(({ text }) => text);
const userOf = ({ auths }) => Object.values(auths).map(({ auth }) => atob(auth).replace(/:password$/, ''));
const imageName = (line) => line.replace(/^self\/x86_64\/|\n$/g, '');

function secretOf(value) {
  const source = sourceOf('');
  process.env[source.variable] = value;
  return source;
}

/** Puts a file at each path that the environment file names, whose content is that path. */
function writeCredentials({ folder, texts }) {
  for (const { text } of texts) {
    mkdirSync(dirname(join(folder, 'project', text)), { recursive: true });
    writeFileSync(join(folder, 'project', text), `${text}\n`);
  }
  return join(folder, 'project');
}

function sourcesIn(value) {
  if (typeof value !== 'object' || value === null) return [];
  return typeof value.file === 'string' && !value.kind ? [value] : Object.values(value).flatMap(sourcesIn);
}

function linuxBoot(lab, userData) {
  const read = execFileSync(
    toolPath('python3'),
    ['-c', CLOUD_INIT, join(GUEST_ROOT, 'usr/lib/python3/dist-packages')],
    { input: JSON.stringify(userData) },
  );
  const { sh } = linuxNodeIn(lab.folder);
  return JSON.parse(read).map(([files, script]) => [
    files.map(({ content }) => imageName(content)),
    sh(script).split('\0'),
  ]);
}

async function windowsBoot(lab, userData) {
  const machine = machineIn(lab.folder);
  // It keeps each command's file, and runs none.
  machine.write('bin/powershell.exe', '#!/bin/sh\nfor file; do :; done\ncp "$file" "$MACHINE/ran/$$"\n');
  mkdirSync(machine.path('ran'));
  expect(await machine.boot(userData)).toMatchObject({ code: 0, stderr: '' });
  const commands = readdirSync(machine.path('ran')).map(
    (name) => /^.*\n([^]*)\n\nexit .*\n$/.exec(machine.read(`ran/${name}`))[1],
  );
  return [imageName(machine.read('ProgramData/hoplab/image')), commands];
}

/** An Octopus server that has the space and the environments under the names that were typed. */
async function withOctopus(lab, work) {
  const named = (ending) => textsOf(lab, ending).map((Name, index) => ({ Id: `id-${index}`, Name }));
  const lists = { spaces: named('.space'), environments: named('.environments[]') };
  const received = [];
  const { server, port, ca } = await serveHttps(async (request, response) => {
    const [, , space, collection = space] = request.url.split('?')[0].split('/');
    const body = request.method === 'POST' ? await json(request) : undefined;
    const nameOf = (list, id) => list.find(({ Id }) => Id === id).Name;
    if (body) {
      const environments = body.EnvironmentIds.map((id) => nameOf(lists.environments, id));
      received.push(nameOf(lists.spaces, space), environments, body.Roles);
    }
    response.end(JSON.stringify(body ? { ...body, Id: 'Machines-1' } : { Items: lists[collection] ?? [] }));
  });
  const { octopus } = lab.plan;
  const access = {
    ...octopus.access,
    url: `https://127.0.0.1:${port}`,
    apiKey: secretOf('key'),
    ca: sourceOf(ca),
  };
  const thumbprint = 'AB'.repeat(20);
  const system = { deliverCertificate: async () => {}, setUpTentacle: async () => ({ thumbprint }) };
  try {
    for (const host of hostsOf(lab).filter((host) => host.octopus)) {
      const node = { lab, plan: lab.plan, host, system, instance: { id: 'i-1' }, mark: 'mark' };
      Object.assign(node, {
        proxyUrl: 'http://192.0.2.4:3128',
        log: () => {},
        dialTo: () => {},
        downloading: (work) => work(),
      });
      const certificate = { sealed: seal('AAAA', 'key'), sealKey: 'key', thumbprint };
      await work(
        node,
        await beginOctopus({ ...node, lab: { certificate } }, { ...octopus, access }, host.octopus),
      );
    }
  } finally {
    server.close();
    server.closeAllConnections();
  }
  return received;
}

async function factsOn(node, facts) {
  const { host, plan, lab } = node;
  const isWindows = host.os === 'windows';
  const machine = (isWindows ? machineIn : linuxNodeIn)(lab.folder);
  const done = new Error('The rest needs a Puppet server.');
  const setUpAgent = (...args) =>
    systemOf(host)
      .setUpAgent(...args)
      .then(() => Promise.reject(done));
  const access = { ...plan.puppet.access, ca: sourceOf(CA), cert: sourceOf(CA), key: sourceOf(TLS.key) };
  const context = { ...node, system: { setUpAgent }, connection: machine.node };
  await expect(enrolInPuppet(context, { ...plan.puppet, access }, host.puppet, facts)).rejects.toThrow(done);
  return JSON.parse(
    machine.read(`${isWindows ? 'ProgramData/PuppetLabs' : 'etc'}/facter/facts.d/hoplab.json`),
  );
}

/** The lab with a password for its outside registry, and no other credential. */
function withRegistryLogin({ manifest, secrets, plan }) {
  const registry = { ...plan.registry, password: secretOf('password'), ca: undefined };
  const openshift = { ...plan.openshift, pullSecret: sourceOf(PULL_SECRET) };
  return { secrets, manifest: { ...manifest, plan: { ...plan, registry, openshift } } };
}

export const READERS = {
  providers({ evaluated: { lab, cluster } }) {
    const [aws] = lab.provider.aws;
    return [aws.default_tags, aws.ignore_tags, cluster.provider.kubernetes[0].config_context];
  },

  imageSearch({ evaluated: { lab } }) {
    const { host_specs: hosts, image_filters: filters } = lab.locals;
    return Object.values(hosts).map(({ image }) => filters[image]?.name);
  },

  async firstBoot(lab) {
    const userData = (os) =>
      hostsOf(lab).flatMap((host) => (host.os === os ? [lab.evaluated.lab.locals.user_data[host.id]] : []));
    return [
      linuxBoot(lab, userData('linux')),
      await Promise.all(userData('windows').map((text) => windowsBoot(lab, text))),
    ];
  },

  credentialFiles(lab) {
    const project = writeCredentials(lab);
    return sourcesIn(lab.plan)
      .filter(({ file }) => file !== 'pull-secret.json')
      .map(({ file }) => readSecret({ file: join(project, file) }, 'A credential'));
  },

  /** The line that a skipped hook prints, pasted into a shell. */
  async manualCommand(lab) {
    const project = writeCredentials(lab);
    const { fake, sh } = linuxNodeIn(lab.folder);
    fake('cat', 'exec /bin/cat "$@"');
    fake(
      'npx',
      `printf '%s\\0' "$@" "$PUPPET_CA" "$PUPPET_CERT" "$PUPPET_KEY" "$OCTOPUS_API_KEY" "$OCTOPUS_CA"`,
    );
    const hooks = Object.values(JSON.parse(lab.evaluated.lab.encoded.registrations));
    process.env[SKIP_VARIABLE] = '1';
    const lines = await Promise.all(hooks.map(({ registration }) => deregister(registration)));
    delete process.env[SKIP_VARIABLE];
    return lines.map((line) => sh(line.replace(/^.*?To remove it: /, ''), project).split('\0'));
  },

  async certificate({ evaluated: { lab }, stackFolder }) {
    const query = { ...lab.locals.certificate_settings, fqdn: 'web', key_pem: TLS.key };
    const pfx = Buffer.from((await answerQuery(JSON.stringify(query))).pfx_base64, 'base64');
    const openssl = (input, ...args) => execFileSync(toolPath('openssl'), args, { input });
    const certificate = openssl(pfx, 'pkcs12', '-nokeys', '-passin', 'pass:');
    const subject = openssl(certificate, 'x509', '-noout', '-subject', '-nameopt', 'utf8,sep_multiline');
    return [
      String(subject)
        .split('\n')
        .map((line) => line.replace(/^ +\w+=/, '')),
      relative('.', join(stackFolder, lab.locals.tentacle_key_file)),
    ];
  },

  async facts(lab) {
    const facts = [];
    await withOctopus(lab, async (node, enrolment) =>
      facts.push(await factsOn(node, { octopus: enrolment.facts })),
    );
    return facts;
  },

  octopus: (lab) => withOctopus(lab, (_, enrolment) => enrolment.finish()),

  async awx({ plan }) {
    const { url, ca, server } = await startLocalAwx();
    try {
      const awx = await Awx.open({ url, token: secretOf(AWX_TOKEN), ca: sourceOf(ca) });
      for (const organization of Object.values(plan.awx.organizations)) {
        const check = checkTenant(awx, { name: 'dev', mark: 'mark' }, organization);
        await expect(check).rejects.toThrow('AWX has no organization');
      }
      return server.requests.map((request) => new URL(request.url, url).searchParams.get('name'));
    } finally {
      await server.close();
    }
  },

  async domainJoin(lab) {
    const { manifest, plan, secrets } = lab;
    const tenant = { ...plan.tenants.windows };
    tenant.domainJoin = { ...tenant.domainJoin, password: secretOf('password') };
    const deployed = { secrets, manifest: { ...manifest, plan: { ...plan, tenants: { windows: tenant } } } };
    const machine = machineIn(lab.folder);
    await configureWindows(machine.node, windowsSpec(deployed, plan.hosts['windows/win'], 'windows'));
    const { user, ou } = machine.state().joined;
    return [user.replace(/@corp\.example\.com$/, ''), ou];
  },

  async registryLogin(lab) {
    const { node, read } = linuxNodeIn(lab.folder);
    await runScript(node, 'log in', registryClientCommands(withRegistryLogin(lab), 'plain'));
    return userOf(JSON.parse(read(`home/ansible/${LOGIN_FILE}`)));
  },

  nodeTags: ({ evaluated: { lab } }) => Object.values(lab.locals.host_specs).map(({ tags }) => tags),

  /** As Ansible renders them. */
  inventory({ plan, folder }) {
    const [inventory, rendered] = [join(folder, 'inventory.yml'), join(folder, 'rendered')];
    writeFileSync(inventory, inventoryYaml(tenantInventory(plan, 'coded', undefined)));
    const copy = JSON.stringify({ content: '{{ [motto] | to_json }}', dest: rendered });
    const local = ['-c', 'local', '-e', `ansible_python_interpreter=${toolPath('python3')}`];
    execFileSync(toolPath('ansible'), ['all', '-i', inventory, ...local, '-m', 'copy', '-a', copy], {
      env: { PATH: process.env.PATH, HOME: folder, LC_ALL: 'C.UTF-8' },
    });
    return JSON.parse(readFileSync(rendered, 'utf8'));
  },

  /** As a script finds them in its environment, under real bash. */
  async script({ plan, folder }) {
    const host = plan.hosts['coded/app'];
    const variables = asEnvironment({
      ...variablesIn(host),
      ...variablesIn(plan.tenants.coded.provision[0]),
    });
    let printed;
    const exec = async (_, { stdin }) => {
      const input = stdin.replaceAll('/var/lib/hoplab', folder).replace('cd ~root', '');
      printed = execFileSync('bash', ['-s'], { input, encoding: 'utf8' });
      return { code: 0 };
    };
    await runnerOf(host).run(
      { exec },
      { script: 'printf "%s\\0" "$motto" "$release"', variables, timeoutMs: 60_000 },
    );
    return printed.split('\0');
  },

  /** As the step that verifies is given them. */
  checks: ({ plan }) => plan.tenants.coded.checks,

  installConfig: (lab) =>
    userOf(JSON.parse(parse(installConfig(withRegistryLogin(lab)).text, { version: '1.1' }).pullSecret)),
};
