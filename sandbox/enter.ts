import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { isIPv4 } from 'node:net';
import { constants } from 'node:os';
import { delimiter, join } from 'node:path';
import { HoplabError, InputError } from '../lib/base/errors';
import { AWS_ENDPOINT, checkOperatorAddress } from './addresses';
import { CREDENTIALS, DEFAULT_REGION } from './aws/client-settings';
import { processesOf, sandboxCgroup } from './cgroups';
import { askDaemon, requireSandbox, sync } from './control';
import { namespacePath, OPERATOR_NAMESPACE, operatorNamespace } from './daemon/namespaces';
import { AWX_TOKEN, OCTOPUS_API_KEY, REGISTRY_PASSWORD } from './logins';
import { waitFor } from './run';
import { SYSTEM_PATH } from './setup/host';
import { PLUGIN_FOLDER, SSM_ENDPOINT } from './ssm/places';
import { type InstanceStatus, PUPPET_FILES, statePath } from './state';
import { toolchainEnv } from './toolchain';

const TRUST_VARIABLES = [
  'CURL_CA_BUNDLE',
  'GIT_SSL_CAINFO',
  'NODE_EXTRA_CA_CERTS',
  'REQUESTS_CA_BUNDLE',
  'SSL_CERT_FILE',
];

/** The caller's variables, with all that leads to a real account, cluster, server or proxy replaced. */
export function operatorEnv(caller: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const region = caller.AWS_REGION || caller.AWS_DEFAULT_REGION || DEFAULT_REGION;
  const home = join(caller.HOPLAB_HOME || '.hoplab', 'sandbox');
  const foreign =
    /^(AWS_|AWX_|KUBE_|KUBERNETES_|OCTOPUS_|PUPPET_|(https?|ftp|all|no)_proxy$|npm_config_(https_)?proxy$)/i;
  return {
    ...Object.fromEntries(Object.entries(caller).filter(([name]) => !foreign.test(name))),
    ...Object.fromEntries(TRUST_VARIABLES.map((name) => [name, statePath('ca.crt')])),
    ...Object.fromEntries(Object.entries(PUPPET_FILES).map(([name, file]) => [name, statePath(file)])),
    AWS_ENDPOINT_URL: AWS_ENDPOINT,
    AWS_ENDPOINT_URL_SSM: SSM_ENDPOINT,
    AWS_ACCESS_KEY_ID: CREDENTIALS.accessKeyId,
    AWS_SECRET_ACCESS_KEY: CREDENTIALS.secretAccessKey,
    AWS_REGION: region,
    AWS_DEFAULT_REGION: region,
    AWS_CONFIG_FILE: '/dev/null',
    AWS_SHARED_CREDENTIALS_FILE: '/dev/null',
    AWX_TOKEN,
    OCTOPUS_API_KEY,
    REGISTRY_CA: statePath('ca.crt'),
    REGISTRY_PASSWORD,
    KUBECONFIG: statePath('kubeconfig'),
    // Refreshed against the sandbox, a real lab's state would forget all of its resources.
    HOPLAB_HOME: home,
    CDKTF_OUTPUT: join(home, 'cdktf.out'),
  };
}

function ownsTerminal(): boolean {
  const stat = readFileSync('/proc/self/stat', 'utf8');
  const [, , group, , , foregroundGroup] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return group === foregroundGroup;
}

/** Runs nsenter in this process's place, and returns its exit code as a shell would. */
async function nsenter(args: readonly string[], env: NodeJS.ProcessEnv): Promise<number> {
  const child = spawn('nsenter', args, { stdio: 'inherit', env });
  for (const signal of ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM'] as const) {
    process.on(signal, () => {
      // A terminal sends these to the child too, and a second interrupt makes Terraform drop its state.
      const fromKeyboard = (signal === 'SIGINT' || signal === 'SIGQUIT') && ownsTerminal();
      if (!fromKeyboard) child.kill(signal);
    });
  }
  const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
  return code ?? 128 + constants.signals[signal];
}

function execInNetwork(network: string, resolvConf: string, command: readonly string[]): Promise<number> {
  const namespace = `/proc/${requireSandbox()}/root${namespacePath(network)}`;
  const script =
    'mount --bind "$1" /etc/resolv.conf && mount --bind "$2" /etc/nsswitch.conf && shift 2 && exec "$@"';
  const files = [resolvConf, statePath('nsswitch.conf')];
  // CDKTF makes only the last part of its output's path.
  if (existsSync('cdktf.json')) mkdirSync(operatorEnv(process.env).CDKTF_OUTPUT ?? '', { recursive: true });
  const tools = toolchainEnv();
  return nsenter(
    [`--net=${namespace}`, 'unshare', '--mount', 'sh', '-c', script, 'hoplab', ...files, ...command],
    { ...operatorEnv(process.env), ...tools, PATH: [PLUGIN_FOLDER, tools.PATH].join(delimiter) },
  );
}

export function execAsOperator(command: readonly string[]): Promise<number> {
  return execInNetwork(OPERATOR_NAMESPACE, statePath('resolv.conf'), command);
}

export async function execFrom(address: string, command: readonly string[]): Promise<number> {
  if (!isIPv4(address))
    throw new InputError(`--from takes an IPv4 address such as 198.51.100.8, not "${address}".`);
  checkOperatorAddress(address, '--from');
  if (address === (await askDaemon('status')).operator) return execAsOperator(command);
  await askDaemon(`operator/${address}`);
  return execInNetwork(operatorNamespace(address), statePath('resolv.conf'), command);
}

async function findInstance(name: string): Promise<InstanceStatus> {
  const { instances } = await sync();
  const [instance, ...others] = instances.filter((each) => each.id === name || each.name === name);
  if (!instance) {
    const known = instances.map((each) => each.name ?? each.id).join(', ') || 'none';
    throw new InputError(`No instance has the id or Name tag "${name}". There are: ${known}.`);
  }
  if (others.length > 0) {
    const ids = [instance, ...others].map((each) => each.id).join(', ');
    throw new InputError(`Several instances are named "${name}". Give one of ${ids}.`);
  }
  return instance;
}

/** Runs a command of this machine in an instance's network, whether or not the instance is booted. */
export async function execAtInstance(name: string, command: readonly string[]): Promise<number> {
  const { id, state } = await findInstance(name);
  if (state !== 'running') throw new HoplabError(`${name} has no network: it is ${state}.`);
  return execInNetwork(id, statePath(`resolv-${id}.conf`), command);
}

export async function execOnConsole(name: string, command: readonly string[]): Promise<number> {
  const { id, booted, reason } = await findInstance(name);
  if (!booted) throw new HoplabError(`${name} is not booted: ${reason}.`);
  const systemd = await waitFor(`systemd to start on ${name}`, 60_000, () =>
    processesOf(join(sandboxCgroup(), id, 'payload/init.scope')).find((pid) =>
      existsSync(`/proc/${pid}/root/run/systemd/private`),
    ),
  );
  const env = { PATH: SYSTEM_PATH, HOME: '/root', USER: 'root', LANG: 'C.UTF-8', TERM: process.env.TERM };
  return nsenter([`--target=${systemd}`, '--all', '--root', '--wd', '--', ...command], env);
}
