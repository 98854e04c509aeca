import { dirname } from 'node:path/posix';
import { call, put, runScript } from '../../configure/script';
import { TENTACLE_PORT } from '../../plan/services';
import type { SshConnection } from '../../ssh/connection';
import type { TentacleIdentity, TentacleSpec } from '../types';
import { installCommands } from './packages';

/** Not `.pfx`: by that name the Tentacle would expect binary. */
export const CERTIFICATE_PATH = '/etc/hoplab/tentacle.pfx.b64';
const CONFIG = '/etc/octopus/Tentacle/tentacle.config';

export async function deliverCertificate(node: SshConnection, pfxBase64: string): Promise<void> {
  await runScript(node, 'store its certificate', [put(CERTIFICATE_PATH, pfxBase64, '600')]);
}

export async function setUpTentacle(node: SshConnection, spec: TentacleSpec): Promise<TentacleIdentity> {
  const output = await runScript(node, 'set up the Tentacle', [
    ...installCommands(spec.package, spec.proxyUrl),
    ...tentacleCommands(spec),
  ]);
  return {
    thumbprint: /\b[0-9A-F]{40}\b/.exec(output)?.[0] ?? 'none',
    subscription: /poll:\/\/\w+\//.exec(output)?.[0],
  };
}

/** They print the thumbprint and the subscription, and nothing else on stdout. */
export function tentacleCommands({ serverThumbprint, polling }: TentacleSpec): string[] {
  const show = (command: string, ...options: string[]): string =>
    call('/opt/octopus/tentacle/Tentacle', command, '--instance', 'Tentacle', ...options);
  const run = (command: string, ...options: string[]): string => `${show(command, ...options)} >&2`;
  const { server, proxy } = polling ?? {};

  return [
    // The config file holds the private key.
    `install -d -m 700 ${dirname(CONFIG)}`,
    `[ -f ${CONFIG} ] || ${run('create-instance', '--config', CONFIG)}`,
    `if [ -f ${CERTIFICATE_PATH} ]; then ${run('import-certificate', '-f', CERTIFICATE_PATH)}; else ${run('new-certificate', '--if-blank')}; fi`,
    run('configure', '--reset-trust'),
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
