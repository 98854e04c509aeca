import { dirname } from 'node:path/posix';
import type { SshConnection } from '../../../clients/ssh/connection';
import { TENTACLE_PORT } from '../../../model/enrolment/octopus';
import { TENTACLE_RPM } from '../../../model/settings/rpm-sources';
import { call, put, runScript } from '../../shell/script';
import type { TentacleIdentity, TentacleSpec } from '../types';
import { installCommands } from './packages';

/** Not `.pfx`: by that name the Tentacle would expect binary. */
export const CERTIFICATE_PATH = '/etc/hoplab/tentacle.pfx.b64';
const CONFIG = '/etc/octopus/Tentacle/tentacle.config';

/** The Tentacle runs without ICU, but Calamari, which runs each deployment step, aborts. Debian numbers the package. */
const INSTALL_ICU = `if ! ldconfig -p | grep 'libicuuc\\.so' >/dev/null; then
  icu=libicu
  if command -v apt-get >/dev/null; then
    apt_update
    icu=$(apt-cache pkgnames libicu | sed -n '/^libicu[0-9][0-9]*$/p' | sort -V | tail -n 1)
  fi
  install_packages "\${icu:-libicu}"
fi >&2`;

/** Prints what is wrong. systemd restarts a Tentacle that dies, so only a process that lasts five seconds counts. */
const SERVICE_FAILURE = `main_pid() { systemctl show --property MainPID --value Tentacle; }
pid=$(main_pid)
age=$(ps -o etimes= -p "$pid" 2>/dev/null) || age=0
if [ "$pid" != 0 ] && [ "$age" -lt 5 ]; then sleep $((5 - age)); fi
if [ "$pid" = 0 ] || [ "$(main_pid)" != "$pid" ]; then
  echo 'its service is not running'
  journalctl --quiet --no-pager --output cat --lines 10 --unit Tentacle
fi`;

export async function deliverCertificate(node: SshConnection, pfxBase64: string): Promise<void> {
  await runScript(node, 'store its certificate', [put(CERTIFICATE_PATH, pfxBase64, '600')]);
}

export async function setUpTentacle(node: SshConnection, spec: TentacleSpec): Promise<TentacleIdentity> {
  const output = await runScript(node, 'set up the Tentacle', [
    ...installCommands(spec, TENTACLE_RPM),
    ...(spec.disconnected ? [] : [INSTALL_ICU]),
    ...tentacleCommands(spec),
    // Its own service command exits with 0 when the start fails.
    `failure=$(${SERVICE_FAILURE})`,
    'if [ -n "$failure" ]; then echo "$failure" >&2; exit 1; fi',
  ]);
  return {
    thumbprint: /\b[0-9A-F]{40}\b/.exec(output)?.[0] ?? 'none',
    subscription: /poll:\/\/\w+\//.exec(output)?.[0],
  };
}

export async function tentacleFailure(node: SshConnection): Promise<string | undefined> {
  return (await runScript(node, 'check the Tentacle', [SERVICE_FAILURE])).trim() || undefined;
}

/** They print the thumbprint and the subscription, and nothing else on stdout. */
export function tentacleCommands({ serverThumbprint, polling }: TentacleSpec): string[] {
  const show = (command: string, ...options: string[]): string =>
    call('/opt/octopus/tentacle/Tentacle', command, '--instance', 'Tentacle', ...options);
  const run = (command: string, ...options: string[]): string => `${show(command, ...options)} >&2`;
  const { server, proxy } = polling ?? {};
  const addresses = server ? [`https://${server.host}:${server.port}`] : [];
  const wanted = [serverThumbprint, ...addresses.flatMap((address) => [address, new URL(address).href])];
  const others = call('grep', '-vF', ...wanted.flatMap((value) => ['-e', `"${value}"`]));

  return [
    // The config file holds the private key.
    `install -d -m 700 ${dirname(CONFIG)}`,
    `[ -f ${CONFIG} ] || ${run('create-instance', '--config', CONFIG)}`,
    `if [ -f ${CERTIFICATE_PATH} ]; then ${run('import-certificate', '-f', CERTIFICATE_PATH)}; else ${run('new-certificate', '--if-blank')}; fi`,
    // A reset forgets the subscription by which the server knows this node, so it takes a stale entry.
    `if grep -oE '"(Thumbprint|Address)": *"[^"]*"' ${CONFIG} | ${others} >/dev/null; then ${run('configure', '--reset-trust')}; fi`,
    run(
      'configure',
      '--app',
      '/home/Octopus/Applications',
      '--port',
      String(TENTACLE_PORT),
      '--noListen',
      server ? 'True' : 'False',
    ),
    run('configure', '--trust', serverThumbprint),
    // Unlike register-with, this needs no API key.
    ...(server
      ? [
          run(
            'server-comms',
            '--style',
            'TentacleActive',
            '--host',
            server.host,
            '--port',
            String(server.port),
          ),
        ]
      : []),
    proxy
      ? run('polling-proxy', '--proxyEnable=true', `--proxyHost=${proxy.host}`, `--proxyPort=${proxy.port}`)
      : run('polling-proxy', '--proxyEnable=false'),
    `systemctl cat Tentacle >/dev/null 2>&1 || ${run('service', '--install')}`,
    run('service', '--restart'),
    `${show('show-thumbprint')}; echo`,
    ...(server ? [`grep -o 'poll://[a-z0-9]*/' ${CONFIG}`] : []),
  ];
}
